"""Gather the student's own modules, data files and folders from beside the graded files.

Whatever lies in or below a folder of graded files comes along, and so does what lies loose beside
the zip or notebook that they came in. As with graded files, loose beats packed. A zip or notebook
whose graded files are all outdated supplies only modules that are imported and otherwise missing.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from bellmark.intake import problems
from bellmark.intake.files import File, Parts, Unreadable
from bellmark.intake.listing import Listing
from bellmark.intake.names import key, outer_folders, unmarked
from bellmark.intake.source import Sources, imported_names
from bellmark.kit.worker import uploads

_LONGEST_PATH = 240
RUN_AT_STARTUP = {"sitecustomize", "usercustomize"}

# For each path in the graded folder, the uploaded files that could go there. Folders end in "/".
_Contents = dict[str, list[File]]


def files_beside(
    graded: Mapping[str, bytes],
    own: Listing,
    graded_folders: set[Parts],
    outdated: set[Parts],
    reserved: Collection[str],
    sources: Sources,
) -> dict[str, bytes]:
    """`outdated` are folders in zips or notebooks, whose graded files lost to loose ones."""
    current = graded_folders.union(*map(outer_folders, graded_folders))
    offers = _offers(own, current | outdated, graded, reserved)
    provides = {top: _module_names(top, places) for top, places in offers.items()}
    helpers: dict[str, bytes] = {}
    data: _Contents = {}
    waiting = sorted(top for top, places in offers.items() if not current.isdisjoint(places))
    unsearched = list(graded.values())
    while waiting or (offers and unsearched):
        if not waiting:
            names = imported_names(unsearched.pop())
            waiting = sorted(top for top in offers if not names.isdisjoint(provides[top]))
            continue
        for path, files in _loose_contents(offers.pop(waiting.pop()), current).items():
            if path.endswith(".py"):
                helpers[path] = _helper_source(path, files, sources)
                unsearched.append(helpers[path])
            else:
                data[path] = files
    files_read = helpers | _read_data(data, b"\n".join([*graded.values(), *helpers.values()]))
    return _writable(files_read, graded)


def _offers(
    own: Listing, places: set[Parts], graded: Collection[str], reserved: Collection[str]
) -> dict[str, dict[Parts, _Contents]]:
    """For each top-level name, such as utils or config.json, what each place holds of it."""
    graded_keys = set(map(key, graded))
    skipped = {name.removesuffix(".py") for name in (*reserved, *uploads.HANDED_OUT)}
    skipped |= {"__init__", *RUN_AT_STARTUP}
    packages_hiding_graded = {name.removesuffix(".py") + "/__init__.py" for name in graded}
    offers: dict[str, dict[Parts, _Contents]] = defaultdict(dict)
    folders = [File((*folder, "")) for folder in own.folders]
    for file in [*own.files, *folders]:
        for place, path in _paths_from(places, file):
            top = path.partition("/")[0].removesuffix(".py")
            is_graded = "/" not in path and path.endswith(".py") and key(path) in graded_keys
            if not (is_graded or top in skipped or path in packages_hiding_graded):
                offers[top].setdefault(place, {}).setdefault(path, []).append(file)
    return offers


def _module_names(top: str, places: Mapping[Parts, _Contents]) -> set[str]:
    """A folder may be put on sys.path, and then its files are imported by their own names."""
    paths = [path for contents in places.values() for path in contents if path.endswith(".py")]
    return {top, *(PurePosixPath(path).stem for path in paths)}


def _paths_from(places: set[Parts], file: File) -> Iterator[tuple[Parts, str]]:
    """Each place that the file is below, with its path from there. Canvas renames helpers too."""
    name = unmarked(file.name)
    is_module = name.is_python and name.stem.isidentifier()
    parts = (*file.folder, f"{name.stem}.py" if is_module else file.name)
    outside = outer_folders(file.folder)  # seen from these, it is only part of a zip
    for depth in range(len(parts)):
        if parts[:depth] in places and parts[:depth] not in outside:
            path = unicodedata.normalize("NFC", "/".join(parts[depth:]))
            if path and path.isprintable() and len(path.encode()) <= _LONGEST_PATH:
                yield parts[:depth], path


def _loose_contents(places: Mapping[Parts, _Contents], current: set[Parts]) -> _Contents:
    loose = sorted(place for place in places if outer_folders(place).isdisjoint(places))
    contents: _Contents = defaultdict(list)
    for place in [place for place in loose if place in current] or loose:
        for path, files in places[place].items():
            contents[path] += files
    return contents


def _helper_source(path: str, files: list[File], sources: Sources) -> bytes:
    """A helper that cannot be used fails when imported, and so costs only the parts that do."""
    name = path.rpartition("/")[2]
    versions: dict[bytes, File] = {}
    # Beside "utils (1).py", Python imports utils.py.
    for file in [file for file in files if file.name == name] or files:
        try:
            versions.setdefault(sources.read(file).strip(), file)
        except Unreadable as error:
            return _raising(problems.unusable(name, file, str(error)))
    if len(versions) > 1:
        return _raising(problems.two_versions(name, list(versions.values())))
    return sources.read(next(iter(versions.values())))


def _raising(message: str) -> bytes:
    return f"raise ImportError({message!a})\n".encode()


def _read_data(data: _Contents, code: bytes) -> dict[str, bytes]:
    files = {path: same[0] for path, same in data.items() if not same[0].fault}
    left_out = uploads.data_left_out({path: file.size for path, file in files.items()})
    read = {}
    for path in sorted(files.keys() - left_out.keys()):
        with suppress(Unreadable):
            read[path] = b"" if path.endswith("/") else files[path].read()
    # Canvas renames config.json to config-1.json, while the code still asks for config.json.
    renamed = defaultdict(list)
    for path in read:
        stem, dot, extension = path.rpartition(".")
        if dot and "/" not in path and stem.startswith(original := unmarked(stem).stem):
            renamed[f"{original}.{extension}"].append(path)
    for name, paths in renamed.items():
        is_asked_for = name.encode() in code and paths[0].encode() not in code
        if len(paths) == 1 and name not in data and is_asked_for:
            read[name] = read[paths[0]]
    return read


def _writable(files: Mapping[str, bytes], graded: Collection[str]) -> dict[str, bytes]:
    """Drops paths whose folder clashes with a file's name, and entries for non-empty folders."""
    names = {*files, *graded}
    above = {path: set(map(str, PurePosixPath(path).parents)) for path in files}
    kept = [
        path
        for path in sorted(files)
        if above[path].isdisjoint(names) and not (path.endswith("/") and path[:-1] in names)
    ]
    filled = set().union(*(above[path] for path in kept))
    return {path: files[path] for path in kept if not (path.endswith("/") and path[:-1] in filled)}

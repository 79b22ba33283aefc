"""Writing new files into a course: all of them or none, and never over another."""

from contextlib import ExitStack
from pathlib import Path

from bellmark.course import ENGINE
from bellmark.errors import UserError
from bellmark.release.sources import Files


def templates(kind: str) -> dict[str, str]:
    """By path. On disk each ends in .txt, so that no tool takes it for code."""
    folder = Path(__file__).parent / "files" / kind
    return {
        path.relative_to(folder).as_posix().removesuffix(".txt"): path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob("*.txt"))
    }


def write_new(files: Files, root: Path) -> None:
    if root.resolve().is_relative_to(ENGINE):
        raise UserError(
            f"{root} is inside the installed package, which an upgrade replaces. "
            "Go to a folder of your own, and run `bellmark init my-course` there."
        )
    with ExitStack() as undo:
        for name, content in files.items():
            path = root / name
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()

"""The peers, each installed from its packages into a cached environment of its own."""

import hashlib
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from bellmark.kit.judging.manifest import Manifest
from bellmark.release.sources import write_files
from scripts.bench.measure import Command

ROOT = Path(__file__).resolve().parents[2]
GRADER_REQUIREMENTS = ROOT / "assignments" / "grader-requirements.txt"
PEERS = platformdirs.user_cache_path("bellmark-bench")
OTTER = "otter-grader[grading]==7.0.0"
OTTER_CASE = """
@test_case(points={points})
def test_{index}(env):
    import in_process
    in_process.test_check(in_process.MANIFEST.checks[{index}])
"""


@dataclass(frozen=True)
class Environment:
    bin: Path
    mib: float  # as first installed, before the checks' own libraries were added to a peer


def environment(name: str, *installs: list[str]) -> Environment:
    """Built once for each set of requirements."""
    pins = hashlib.sha256(GRADER_REQUIREMENTS.read_bytes() + OTTER.encode()).hexdigest()[:8]
    folder = PEERS / f"{name}-{pins}"
    record = folder / "size.txt"
    if not record.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        sizes = []
        for packages in installs:
            subprocess.run([folder / "bin" / "pip", "install", "-qq", *packages], check=True)
            sizes.append(sum(p.lstat().st_size for p in folder.rglob("*")) / 2**20)
        record.write_text(str(sizes[0]), encoding="utf-8")
    return Environment(folder / "bin", float(record.read_bytes()))


def grader_environment() -> Environment:
    """What setup.sh installs. Plain pytest and the student's pytest run here too."""
    return environment("grader", ["-r", str(GRADER_REQUIREMENTS)])


def otter_environment() -> Environment:
    return environment("otter", [OTTER], ["-r", str(GRADER_REQUIREMENTS)])


@dataclass(frozen=True)
class Peers:
    bundle: Path
    work: Path

    def __post_init__(self) -> None:
        shutil.copy(Path(__file__).with_name("in_process.py"), self.work)

    def _variables(self, submission: Path) -> dict[str, str]:
        return {
            "PYTHONPATH": f"{self.bundle}:{self.work}",
            "BUNDLE": str(self.bundle),
            "SUBMISSION": str(submission),
            "OPENBLAS_NUM_THREADS": "1",
        }

    def pytest(self, submission: Path, may_fail: bool = False) -> Command:
        options = ["-q", "--tb=line", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        words = [str(grader_environment().bin / "pytest"), *options, "in_process.py"]
        return Command(words, self.work, self._variables(submission), may_fail)

    def student_seconds(self, submission: Path) -> float:
        words = [str(grader_environment().bin / "python"), "in_process.py"]
        return float(
            Command(words, self.work, self._variables(submission)).start().communicate()[0]
        )

    def otter(self, submission: Path) -> Command:
        """`otter run`, with one test file for each part. It has been tried once, for full marks."""
        folder, tools = self.work / "otter", otter_environment().bin
        manifest = Manifest.read(self.bundle / "checks")
        files = {"submission.py": b"pass\n"}  # the checks import the five files themselves
        for part in manifest.parts:
            text = (
                f'from otter.test_files import test_case\nOK_FORMAT = False\nname = "{part.name}"\n'
            )
            for index, check in enumerate(manifest.checks):
                text += OTTER_CASE.format(points=check.points, index=index) * (
                    check.part == part.name
                )
            files[f"tests/{part.name}.py"] = text.encode()
        write_files(files, folder)
        Command([tools / "otter", "generate"], folder)()
        variables = self._variables(submission) | {"PATH": f"{tools}:/usr/bin:/bin"}
        run = Command(
            [tools / "otter", "run", "-a", "autograder.zip", "submission.py"], folder, variables
        )
        run()
        rows = json.loads((folder / "results.json").read_bytes())["tests"]
        if round(sum(row.get("score", 0) for row in rows), 2) != 100:
            raise SystemExit(f"Otter does not give the reference 100:\n{rows}")
        return run

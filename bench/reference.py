"""What a large ignored folder adds to `check --against git:`.

python -m bench.reference [--rounds 3]
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench.speed import REDTEAM, SLEEPING_APP, Bench
from redteam.app.checkout import check_out
from redteam.app.git import Repository

FILES = 100_000


def packages(top: Path) -> None:
    for number in range(FILES):
        folder = top / "node_modules" / f"p{number // 100}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.js").touch()


def beside_a_tracked_file(top: Path) -> None:
    for number in range(FILES):
        (top / "data" / f"{number}.json").touch()


def large_files(top: Path) -> None:
    """Just as much as is copied, and more that is linked."""
    for name, megabytes in (("index.db", 250), ("model.bin", 2000)):
        with (top / "data" / name).open("wb") as file:
            file.writelines(b"x" * 1_000_000 for _ in range(megabytes))


LAYOUTS: dict[str, Callable[[Path], None]] = {
    "nothing": lambda top: None,
    f"node_modules with {FILES} files": packages,
    f"{FILES} files beside a tracked one": beside_a_tracked_file,
    "an index of 250 MB and a model of 2 GB": large_files,
}


def commit(top: Path) -> None:
    (top / "data").mkdir()
    (top / "data/.gitkeep").touch()
    (top / ".gitignore").write_text("shot\nnode_modules\ndata/*\n!.gitkeep\n")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "--all"], ["commit", "-m", "The application"]):
        subprocess.run(["git", *identity, *command], cwd=top, check=True, capture_output=True)


def seconds_to_check_out(top: Path) -> float:
    """With the removal of the folder."""
    began, repository = time.perf_counter(), Repository(top)
    with tempfile.TemporaryDirectory() as scratch:
        check_out(repository, "HEAD", repository.change_since("HEAD"), Path(scratch).resolve(), top / "shot")
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    for name, fill in LAYOUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            top = Path(folder)
            bench = Bench(top, {}, rounds)
            bench.check(SLEEPING_APP, 20, 0, 20)
            commit(top)
            fill(top)
            (top / "README.md").write_text("The change")
            folder_alone = statistics.median(seconds_to_check_out(top) for _ in range(rounds))
            [(whole, _)] = bench.measure([*REDTEAM, "check", "--against", "git:HEAD"])
            print(f"{name}: the reference's folder {folder_alone:.2f} s, the command {whole:.1f} s", flush=True)


if __name__ == "__main__":
    main()

"""What a second MPI rank gains."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from tables import PROGRAM, print_table

BRUTE = "--method brute-force --components 1"
JOBS = {
    "Search, 280^3, t = 5": ("--n 280 --k 8", f"recover a.npy --k 8 --t 5 {BRUTE}"),
    "Search, 300x60x32, t = 8,3,2": (
        "--shape 300,60,32 --k 8,4,4",
        f"recover a.npy --k 8,4,4 --t 8,3,2 {BRUTE}",
    ),
    "Sweep, 150^3, three methods": (
        None,
        "sweep tensor --n 150 --k 10 --strength 10:30:x1.3 --method beam,power,spectral"
        " --trials 12 -o rows.csv",
    ),
    "Sweep, 30^3, 12,000 short trials": (
        None,
        "sweep tensor --n 30 --k 4 --strength 5:40:5 --method brute-force --t 1:3"
        " --trials 500 -o rows.csv",
    ),
}


def timed(folder: Path, ranks: int, command: str) -> tuple[float, float]:
    """The document's seconds, and those of the whole launch."""
    for name in ("rows.csv", "state.json"):
        (folder / name).unlink(missing_ok=True)
    launcher = ["mpirun", "--allow-run-as-root", "-n", str(ranks)]
    began = time.perf_counter()
    text = subprocess.check_output([*launcher, PROGRAM, *command.split(), "--json"], cwd=folder)
    return json.loads(text)["seconds"]["solve"], time.perf_counter() - began


def rows(folder: Path, repeats: int) -> Iterator[Sequence[object]]:
    for name, (array, command) in JOBS.items():
        saving = ""
        if array:
            simulate = f"simulate tensor {array} -o a.npy -q".split()
            subprocess.check_call([PROGRAM, *simulate], cwd=folder)
            saving = " --checkpoint state.json --checkpoint-every 1"
        runs = [
            (
                *timed(folder, 1, f"{command} --threads 1"),
                *timed(folder, 2, f"{command} --threads 1{saving}"),
            )
            for _ in range(repeats)
        ]
        one, whole_one, two, whole_two = map(median, zip(*runs, strict=True))
        yield name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x", f"{whole_one / whole_two:.2f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Single-threaded ranks",
            ["Job", "One rank, s", "Two ranks, s", "Ratio", "With mpirun's start"],
            rows(Path(folder), arguments.repeats),
        )


if __name__ == "__main__":
    main()

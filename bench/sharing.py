"""What a second MPI rank gains."""

import json
import tempfile
from pathlib import Path

from processes import PROGRAM, run_program
from tables import Run, duration, table, times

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
    launcher = ["mpirun", "--allow-run-as-root", "-n", ranks]
    ran = run_program([*launcher, PROGRAM, *command.split(), "--threads=1", "--json"], folder)
    return json.loads(ran.output)["seconds"]["solve"], ran.seconds


def row(folder: Path, name: str) -> list[str]:
    array, command = JOBS[name]
    saving = ""
    if array:
        run_program([PROGRAM, *f"simulate tensor {array} -o a.npy".split()], folder)
        saving = " --checkpoint state.json --checkpoint-every 1"
    (one, whole_one), (two, whole_two) = (
        timed(folder, 1, command),
        timed(folder, 2, command + saving),
    )
    return [name, duration(one), duration(two), times(one / two), times(whole_one / whole_two)]


def ranks(_: Run) -> str:
    with tempfile.TemporaryDirectory() as folder:
        columns = ["Job", "One rank", "Two ranks", "Ratio", "With mpirun's start"]
        return table(columns, (row(Path(folder), name) for name in JOBS))

"""Reading numeric CSV, against pandas.read_csv: time and peak memory."""

import argparse
import io
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tables import PROGRAM, print_sections

# The clock starts after the import, and stops before the sum.
PANDAS = """
import json, sys, time, pandas
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1], index_col=0 if sys.argv[2] == "named" else None)
seconds = time.perf_counter() - start
print(json.dumps({"shape": table.shape, "sum": table.sum().sum(), "seconds": {"read": seconds}}))
"""


@dataclass(frozen=True)
class Style:
    title: str
    columns: int
    number: str
    named: bool = False


STYLES = [
    Style("50 columns of 17 digits", 50, "%.17g"),
    Style("10 columns of 3 decimals", 10, "%.3f"),
    Style("R: quoted row names, 1% NA", 200, "%.6g", named=True),
]


@dataclass(frozen=True)
class Reading:
    cells: int
    total: float
    seconds: float
    peak: float


def measure(command: Sequence[object]) -> Reading:
    timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    ran = subprocess.run(timed, capture_output=True, check=True, text=True)
    found = json.loads(ran.stdout)
    peak = 1024 * int(ran.stderr.split()[-1])
    return Reading(math.prod(found["shape"]), found["sum"], found["seconds"]["read"], peak)


@dataclass(frozen=True)
class Bench:
    file: Path
    program: str
    random: np.random.Generator
    megabytes: int

    def write(self, style: Style, megabytes: float) -> None:
        """One random block, repeated, since formatting every number would take minutes."""
        block = self.random.normal(1, 10, (200_000 // style.columns, style.columns))
        if style.named:
            block[self.random.random(block.shape) < 0.01] = np.nan
        text = io.StringIO()
        np.savetxt(text, block, style.number, ",")
        lines = text.getvalue().replace("nan", "NA").splitlines(keepends=True)
        header = ",".join(f"x{column}" for column in range(style.columns))
        with self.file.open("w") as out:
            out.write(f'"",{header}\n' if style.named else f"{header}\n")
            for copy in range(max(1, round(megabytes * 1e6 / text.tell()))):
                named = (f'"s{copy}_{row}",{line}' for row, line in enumerate(lines))
                out.write("".join(named if style.named else lines))

    def ours(self, threads: int) -> Reading:
        command = [self.program, "info", self.file, "--json", "--threads", threads]
        return min((measure(command) for _ in range(2)), key=lambda reading: reading.seconds)

    def against_pandas(self) -> Iterator[Sequence[object]]:
        for style in STYLES:
            self.write(style, self.megabytes)
            one, every = self.ours(1), self.ours(0)
            peer = measure([sys.executable, "-c", PANDAS, self.file, "named" * style.named])
            if one.cells != peer.cells or not math.isclose(one.total, peer.total, rel_tol=1e-9):
                raise RuntimeError(f"the readers disagree: {one} and {peer}")
            yield [
                style.title,
                *(f"{reading.seconds:.2f}" for reading in (peer, one, every)),
                *(f"{peer.seconds / reading.seconds:.1f}x" for reading in (one, every)),
                *(f"{reading.peak / (8 * one.cells):.2f}" for reading in (peer, every)),
            ]

    def growth(self) -> Iterator[Sequence[object]]:
        for megabytes in (self.megabytes / 10, self.megabytes, self.megabytes * 10):
            self.write(STYLES[0], megabytes)
            reading = self.ours(0)
            size = self.file.stat().st_size / 1e6
            yield [
                f"{size:.0f}",
                f"{reading.seconds:.2f}",
                f"{size / reading.seconds:.0f}",
                f"{8 * reading.cells / 1e6:.0f}",
                f"{reading.peak / 1e6:.0f}",
            ]


def main() -> None:
    peers = ["File", "pandas s", "One thread s", "All threads s", "Faster, one", "Faster, all"]
    peers += ["pandas' peak / array", "Peak / array"]
    sizes = ["File MB", "Seconds", "MB per second", "Array MB", "Peak MB"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="pandas, growth (default: both)")
    parser.add_argument("--megabytes", type=int, default=500, help="growth writes ten times this")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    parser.add_argument("--program", default=str(PROGRAM))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        random = np.random.default_rng(arguments.first_seed)
        bench = Bench(Path(folder) / "table.csv", arguments.program, random, arguments.megabytes)
        sections = {
            "pandas": (f"{arguments.megabytes} MB of CSV", peers, bench.against_pandas()),
            "growth": ("Growth with the file", sizes, bench.growth()),
        }
        print_sections(parser, sections, arguments.sections, arguments.first_seed)


if __name__ == "__main__":
    main()

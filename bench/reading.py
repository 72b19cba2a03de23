"""Reading numeric CSV, beside pandas."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from race import Input, Peer, Quality, Race
from tables import Run

import planted

MEAN = Quality(lambda _, values: float(np.nanmean(values)), ".4f", 1e-9)


@dataclass(frozen=True)
class Style:
    title: str
    columns: int
    number: str
    named: bool = False

    def make(self, stem: Path, seed: int, megabytes: float) -> Input:
        """One random block, repeated, since formatting every number would take minutes."""
        random, file = np.random.default_rng(seed), stem.with_suffix(".csv")
        block = random.normal(1, 10, (50_000 // self.columns, self.columns))
        if self.named:
            block[random.random(block.shape) < 0.01] = np.nan
        text = io.StringIO()
        np.savetxt(text, block, self.number, ",")
        lines = text.getvalue().replace("nan", "NA").splitlines(keepends=True)
        header = ",".join(f"x{column}" for column in range(self.columns))
        with file.open("w") as out:
            out.write(f'"",{header}\n' if self.named else f"{header}\n")
            for copy in range(max(1, round(megabytes * 1e6 / text.tell()))):
                named = (f'"s{copy}_{row}",{line}' for row, line in enumerate(lines))
                out.write("".join(named if self.named else lines))
        return Input(file, ["info", file])


def our_values(file: Path, **options: Any) -> Any:
    return planted.read_table(file, **options).values


def race_of(style: Style, megabytes: int, tenth: str = "") -> Race:
    def read(file: Path, engine: str) -> Any:
        return pd.read_csv(file, engine=engine, index_col=0 if style.named else None).to_numpy()

    engines = {"pandas": "c", "pandas with pyarrow": "pyarrow"}
    peers = {name: Peer({"": partial(read, engine=engines[name])}) for name in engines}
    make = partial(style.make, megabytes=megabytes)
    return Race(f"{style.title}, {megabytes} MB", make, our_values, {}, MEAN, peers, 1, tenth)


def races(_: Run) -> Iterator[Race]:
    exact = Style("50 columns of 17 digits", 50, "%.17g")
    yield race_of(exact, 1)
    yield (small := race_of(exact, 30))
    yield race_of(exact, 300, small.title)
    yield race_of(Style("10 columns of 3 decimals", 10, "%.3f"), 200)
    yield race_of(Style("From R, with row names and 1% NA", 200, "%.6g", named=True), 200)

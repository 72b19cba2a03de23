"""What the benchmarks share: the program's place, and Markdown tables."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

BUILD = Path(__file__).resolve().parent.parent / "build/release"
PROGRAM = BUILD / "planted"


def joined(values: Sequence[object], separator: str = ",") -> str:
    return separator.join(map(str, values))


def print_table(title: str, columns: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {joined(columns, ' | ')} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {joined(row, ' | ')} |", flush=True)


def print_sections(
    parser: argparse.ArgumentParser,
    sections: Mapping[str, tuple[str, Sequence[str], Iterator[Sequence[object]]]],
    wanted: Sequence[str],
    first_seed: int,
) -> None:
    """Prints the wanted tables, or all of them if none is named."""
    if unknown := set(wanted) - set(sections):
        offered = joined(list(sections))
        parser.error(f"unknown sections: {joined(sorted(unknown))}; these options offer {offered}")
    print(f"Seeds from {first_seed}; NumPy {np.__version__}.")
    for name in wanted or sections:
        print_table(*sections[name])

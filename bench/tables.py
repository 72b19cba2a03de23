"""What the benchmarks share: the program's place, and Markdown tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build/release"
PROGRAM = BUILD / "planted"


def joined(values: Sequence[object], separator: str = ",") -> str:
    return separator.join(map(str, values))


def print_table(title: str, columns: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {joined(columns, ' | ')} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {joined(row, ' | ')} |", flush=True)

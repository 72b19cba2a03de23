"""Markdown tables, and those that are made from the outcomes of races."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from race import Measure, Outcome

WANTED_LEAD = 2


@dataclass(frozen=True)
class Run:
    """What every section is given."""

    seed: int
    data: Path | None  # The public sets.


def joined(values: Iterable[object], separator: str = ",") -> str:
    return separator.join(map(str, values))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {joined(row, ' | ')} |" for row in [columns, *rows]]
    return joined([lines[0], "|" + "---|" * len(columns), *lines[1:]], "\n")


def rounded(value: float, digits: int = 2) -> str:
    places = max(0, digits - 1 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{places}f}"


def duration(seconds: float) -> str:
    return f"{rounded(1000 * seconds)} ms" if seconds < 0.995 else f"{rounded(seconds)} s"


def times(ratio: float) -> str:
    """Rounded down, so that no shortfall reads as 2x."""
    step = 0.001 if ratio < 0.1 else 0.01 if ratio < 1 else 0.1 if ratio < 10 else 1
    return f"{rounded(math.floor(ratio / step) * step)}x"


def cell(measure: Measure | None) -> str:
    if measure is None:
        return ""
    stop = f"over {duration(measure.stopped_at)}" if math.isfinite(measure.stopped_at) else ""
    if math.isnan(measure.seconds):
        return stop or "failed"
    parts = [
        measure.shown_quality,
        duration(measure.seconds),
        f"{max(1, measure.megabytes):,.0f} MB",
    ]
    notes = joined(filter(None, [measure.setting, stop and f"more is {stop}"]), "; ")
    return joined(filter(None, parts), "; ") + (f" ({notes})" if notes else "")


def lead(outcome: Outcome) -> str:
    rival = outcome.rival()
    if rival is None:
        return "none is as good"
    better = any(peer.beats for peer in outcome.peers.values())
    return f"{'over ' * (not rival[1].matches)}{times(outcome.lead())}{', less accurate' * better}"


def falls_short(outcome: Outcome) -> bool:
    return outcome.lead() < WANTED_LEAD or any(peer.beats for peer in outcome.peers.values())


def race_table(outcomes: Sequence[Outcome]) -> str:
    peers = list(dict.fromkeys(name for outcome in outcomes for name in outcome.peers))

    def row(outcome: Outcome) -> list[str]:
        emphasis = "**" * falls_short(outcome)
        return [
            outcome.title,
            str(outcome.inputs),
            *([f"{emphasis}{lead(outcome)}{emphasis}"] if peers else []),
            *(cell(outcome.python), cell(outcome.command)),
            f"{outcome.one_thread.seconds / outcome.python.seconds:.1f}x",
            *(cell(outcome.peers.get(name)) for name in peers),
        ]

    columns = [
        "Case",
        "Inputs",
        *(["Lead"] if peers else []),
        "Python",
        "Command",
        "Threads",
        *peers,
    ]
    return table(columns, map(row, outcomes))


def overview(sections: Mapping[str, Sequence[Outcome]]) -> str:
    def row(name: str, outcomes: Sequence[Outcome]) -> list[object]:
        rivals = [(outcome.rival(), outcome.lead()) for outcome in outcomes]
        leads = sorted(ratio for rival, ratio in rivals if rival and rival[1].matches)
        spread = [times(leads[at]) if leads else "" for at in (0, (len(leads) - 1) // 2, -1)]
        short = sum(map(falls_short, outcomes))
        return [name, len(outcomes), len(outcomes) - len(leads), short, *spread]

    columns = [
        "Table",
        "Cases",
        "No peer matches in time",
        "Short",
        "Least lead",
        "Median",
        "Largest",
    ]
    raced = {name: outcomes for name, outcomes in sections.items() if outcomes[0].peers}
    return table(columns, (row(name, outcomes) for name, outcomes in raced.items()))


def shortfalls(sections: Mapping[str, Sequence[Outcome]], limits: Mapping[str, str]) -> str:
    """`limits` goes from the start of "table: case" to the name of what holds it back."""

    def row(name: str, outcome: Outcome) -> list[str]:
        rival, key = outcome.rival(), f"{name}: {outcome.title}"
        starts = [start for start in limits if key.startswith(start)]
        limit = limits[max(starts, key=len)] if starts else "Not traced"
        return [name, outcome.title, lead(outcome), rival[0] if rival else "", limit]

    short = [(name, one) for name in sections for one in sections[name] if falls_short(one)]
    short.sort(key=lambda pair: pair[1].lead())
    return table(["Table", "Case", "Lead", "Peer", "Limit"], (row(*pair) for pair in short))


def growth(sections: Mapping[str, Sequence[Outcome]]) -> str:
    def row(name: str, large: Outcome) -> list[str]:
        small = next(outcome for outcome in sections[name] if outcome.title == large.tenth)
        ratios = [large.python.seconds / small.python.seconds]
        if large.command and small.command:
            ratios.append(large.command.seconds / small.command.seconds)
            ratios.append(large.command.megabytes / small.command.megabytes)
        leads = f"{lead(small)}, then {lead(large)}" if large.peers else ""
        return [name, small.title, large.title, *map(times, ratios), leads]

    columns = ["Table", "From", "To", "Python's time", "Command's time", "Its memory", "Lead"]
    return table(
        columns, (row(name, one) for name in sections for one in sections[name] if one.tenth)
    )

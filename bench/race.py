"""One case, run by `planted` through both interfaces and by each peer, on the same inputs."""

import math
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from processes import Finished, isolated, quickest, run_function, run_planted

# A peer is stopped after this multiple of our time, kept within these seconds.
PATIENCE = 10
LEAST_WAIT = 1.5
LONGEST_WAIT = 8
SECONDS_FOR_REPEATS = 0.3  # Of quick runs, over all of a case's inputs.


@dataclass(frozen=True)
class Input:
    """What Python and the peers get, the same for the command line, and what only scores see."""

    data: Any
    words: Sequence[object]
    truth: Any = None


@dataclass(frozen=True)
class Quality:
    """More is better. Scores within the tolerance, which is relative above 1, are equal."""

    score: Callable[[Input, Any], float]
    style: str
    tolerance: float

    def reaches(self, value: float, other: float) -> bool:
        return value >= other - self.tolerance * max(1, abs(other))


@dataclass(frozen=True)
class Peer:
    """Its settings are tried in turn. Preparing is not timed, and its result is what they get."""

    settings: Mapping[str, Callable[[Any], Any]]
    prepare: Callable[[Input], Any] | None = None
    # Each setting does more work than the one before, so the first to suffice is the quickest.
    ascending: bool = True


@dataclass(frozen=True)
class Race:
    title: str
    make: Callable[[Path, int], Input]  # From a path without its suffix, and a seed.
    call: Callable[..., Any]  # From the data, the options and `threads`, to what is scored.
    options: Mapping[str, Any]
    quality: Quality
    peers: Mapping[str, Peer] = field(default_factory=dict)
    inputs: int = 3
    tenth: str = ""  # The title of the same case at a tenth of the size.


@dataclass(frozen=True)
class Measure:
    """Means over the inputs, and the largest peak. One that was stopped has no quality."""

    seconds: float
    megabytes: float = math.nan
    quality: float = math.nan
    shown_quality: str = ""
    setting: str = ""
    matches: bool = False
    beats: bool = False

    @property
    def stopped(self) -> bool:
        return math.isnan(self.megabytes)


@dataclass(frozen=True)
class Outcome:
    title: str
    tenth: str
    inputs: int
    python: Measure
    one_thread: Measure
    command: Measure | None
    peers: dict[str, Measure]

    def rival(self) -> tuple[str, Measure] | None:
        """The quickest peer that is as good, or that may be and was stopped."""
        rivals = [pair for pair in self.peers.items() if pair[1].matches or pair[1].stopped]
        return min(rivals, key=lambda pair: pair[1].seconds, default=None)

    def lead(self) -> float:
        rival = self.rival()
        return rival[1].seconds / self.python.seconds if rival else math.inf


def summary(runs: Sequence[Finished]) -> Measure:
    return Measure(mean(run.seconds for run in runs), max(run.megabytes for run in runs))


@dataclass(frozen=True)
class Track:
    race: Race
    inputs: Sequence[Input]

    def measure(self, call: Callable[[Any], Any], data: Sequence[Any], limit: float = 0) -> Measure:
        def job() -> Measure:
            calls = (partial(run_function, partial(call, one), limit) for one in data)
            runs = [quickest(one, SECONDS_FOR_REPEATS / len(data)) for one in calls]
            pairs = zip(self.inputs, runs, strict=True)
            quality = mean(float(self.race.quality.score(one, run.output)) for one, run in pairs)
            shown = format(quality, self.race.quality.style) if self.race.quality.style else ""
            return replace(summary(runs), quality=quality, shown_quality=shown)

        try:
            return isolated(job)
        except TimeoutError:
            return Measure(limit)

    def python(self, threads: int | None) -> Measure:
        call = partial(self.race.call, **self.race.options, threads=threads)
        return self.measure(call, [one.data for one in self.inputs])

    def command(self) -> Measure | None:
        if not self.inputs[0].words:
            return None
        runs = (partial(run_planted, *one.words, **self.race.options) for one in self.inputs)
        return summary([quickest(run, SECONDS_FOR_REPEATS / len(self.inputs)) for run in runs])

    def best_setting(self, peer: Peer, ours: Measure, limit: float) -> Measure:
        """The quickest that is as good as ours, or else the best that finished."""
        data = [peer.prepare(one) if peer.prepare else one.data for one in self.inputs]
        tried = []
        for name, call in peer.settings.items():
            try:
                found = self.measure(call, data, limit)
            except ChildProcessError as error:  # For want of memory, or of convergence.
                print(f"{self.race.title}: a peer failed: {error}", file=sys.stderr)
                found = Measure(0, 0, shown_quality="nan")
            matches = self.race.quality.reaches(found.quality, ours.quality)
            beats = matches and not self.race.quality.reaches(ours.quality, found.quality)
            tried.append(replace(found, setting=name, matches=matches, beats=beats))
            if peer.ascending and (matches or found.stopped):
                break
            if matches:
                limit = min(limit, 0.05 + 1.5 * found.seconds)
        if matching := [one for one in tried if one.matches]:
            return min(matching, key=lambda one: one.seconds)
        solved = [one for one in tried if not math.isnan(one.quality)]
        return max(solved, key=lambda one: one.quality, default=tried[-1])


def run_race(race: Race, first_seed: int) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(first_seed, first_seed + race.inputs)
        track = Track(race, [race.make(Path(folder) / f"input{seed}", seed) for seed in seeds])
        ours, one_thread, command = track.python(None), track.python(1), track.command()
        limit = min(max(PATIENCE * ours.seconds, LEAST_WAIT), max(LONGEST_WAIT, 3 * ours.seconds))
        peers = {}
        for name, peer in race.peers.items():
            peers[name] = track.best_setting(peer, ours, limit)
            if peers[name].matches:
                limit = min(limit, max(LEAST_WAIT, 1.5 * peers[name].seconds))
    return Outcome(race.title, race.tenth, race.inputs, ours, one_thread, command, peers)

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

# A peer is stopped after this multiple of our time on all the inputs, kept within these seconds.
PATIENCE = 10
LEAST_WAIT = 1.5  # For each of up to four inputs.
LONGEST_WAIT = 12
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
    """Means over the inputs, and the largest peak. They are NaN if nothing finished."""

    seconds: float = math.nan
    megabytes: float = math.nan
    quality: float = math.nan
    shown_quality: str = ""
    setting: str = ""
    matches: bool = False
    beats: bool = False
    stopped_at: float = math.inf  # The mean time of some setting is over this.

    def seconds_to_match(self) -> float:
        """At least."""
        return self.seconds if self.matches else self.stopped_at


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
        best = min(self.peers.items(), key=lambda pair: pair[1].seconds_to_match(), default=None)
        return best if best and math.isfinite(best[1].seconds_to_match()) else None

    def lead(self) -> float:
        rival = self.rival()
        return rival[1].seconds_to_match() / self.python.seconds if rival else math.inf


def summary(runs: Sequence[Finished]) -> Measure:
    return Measure(mean(run.seconds for run in runs), max(run.megabytes for run in runs))


@dataclass(frozen=True)
class Track:
    race: Race
    inputs: Sequence[Input]

    def measure(self, call: Callable[[Any], Any], data: Sequence[Any], limit: float = 0) -> Measure:
        """The limit is on the mean time."""

        def job() -> Measure:
            runs: list[Finished] = []
            for one in data:
                left = limit * len(data) - sum(run.seconds for run in runs)
                timed = partial(run_function, partial(call, one), limit and max(left, 1e-6))
                runs.append(quickest(timed, SECONDS_FOR_REPEATS / len(data)))
            pairs = zip(self.inputs, runs, strict=True)
            quality = mean(float(self.race.quality.score(one, run.output)) for one, run in pairs)
            shown = format(quality, self.race.quality.style) if self.race.quality.style else ""
            return replace(summary(runs), quality=quality, shown_quality=shown)

        try:
            return isolated(job)
        except TimeoutError:
            return Measure(stopped_at=limit)

    def python(self, threads: int | None) -> Measure:
        call = partial(self.race.call, **self.race.options, threads=threads)
        ours = self.measure(call, [one.data for one in self.inputs])
        if math.isnan(ours.quality):
            raise RuntimeError(f"{self.race.title}: planted gave no answer")
        return ours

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
                found = Measure()
            matches = self.race.quality.reaches(found.quality, ours.quality)
            beats = matches and not self.race.quality.reaches(ours.quality, found.quality)
            tried.append(replace(found, setting=name, matches=matches, beats=beats))
            if peer.ascending and (matches or math.isfinite(found.stopped_at)):
                break
            if matches:
                limit = min(limit, 0.05 + 1.5 * found.seconds)
        if matching := [one for one in tried if one.matches]:
            return min(matching, key=lambda one: one.seconds)
        solved = [one for one in tried if not math.isnan(one.quality)]
        best = max(solved, key=lambda one: one.quality, default=Measure())
        return replace(best, stopped_at=min(one.stopped_at for one in tried))


def run_race(race: Race, first_seed: int) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(first_seed, first_seed + race.inputs)
        track = Track(race, [race.make(Path(folder) / f"input{seed}", seed) for seed in seeds])
        ours, one_thread, command = track.python(None), track.python(1), track.command()
        least = LEAST_WAIT * min(race.inputs, 4) / race.inputs
        longest = max(LONGEST_WAIT / race.inputs, 3 * ours.seconds)
        limit = min(max(PATIENCE * ours.seconds, least), longest)
        peers = {}
        for name, peer in race.peers.items():
            peers[name] = track.best_setting(peer, ours, limit)
            if peers[name].matches:
                limit = min(limit, max(least, 1.5 * peers[name].seconds))
    return Outcome(race.title, race.tenth, race.inputs, ours, one_thread, command, peers)

"""Measures every section and writes docs/benchmarks.md, or prints the sections that are named."""

import argparse
import datetime
import importlib.metadata
import os
import pickle
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from string import Template

import analysis
import baselines
import cluster
import cluster_accuracy
import hardware
import hypergraphs
import limits
import other_jobs
import reading
import recover
import sharing
import sos
import sparse_pca
import tables
from processes import ROOT, isolated
from race import Outcome, Race, run_race
from shortfalls import LIMITS
from tables import Run, joined

import bindings

RACES: dict[str, Callable[[Run], Iterator[Race]]] = {
    "weak": recover.weak_spikes,
    "strong": recover.strong_spikes,
    "real": recover.real_arrays,
    "exact": recover.exact_search,
    "hypergraphs": hypergraphs.races,
    "pca": sparse_pca.races,
    "small_tables": cluster.small_tables,
    "large_tables": cluster.large_tables,
    "sos": sos.races,
    "baselines": baselines.races,
    "reading": reading.races,
    "others": other_jobs.with_peers,
    "alone": other_jobs.alone,
}
TABLES: dict[str, Callable[[Run], str]] = {
    "hardware": hardware.kernels,
    "near_limit": analysis.near_limit,
    "level": analysis.level,
    "power": analysis.power,
    "automatic": analysis.automatic,
    "hypergraph_level": hypergraphs.levels,
    "pca_proofs": sparse_pca.proofs,
    "cluster_counts": cluster_accuracy.counts,
    "cluster_programs": cluster_accuracy.programs,
    "tightness": cluster_accuracy.tightness,
    "forecasts": limits.forecasts,
    "paces": limits.paces,
    "detect_level": limits.level,
    "detect_power": limits.power,
    "mpi": sharing.ranks,
    "overheads": bindings.overheads,
    "interrupts": bindings.interruptions,
    "starts": bindings.starts,
}
LAST_RUN = ROOT / "build/benchmarks.pickle"


@dataclass
class Results:
    texts: dict[str, str] = field(default_factory=dict)
    races: dict[str, list[Outcome]] = field(default_factory=dict)


def circumstances(run: Run, seconds: float) -> dict[str, str]:
    packages = re.findall(r"^[\w-]+", (ROOT / "bench/requirements.txt").read_text(), re.MULTILINE)
    packages = ["planted", "numpy", "scipy", *(name for name in packages if name != "matplotlib")]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["unnamed"]
    return {
        "command": f"bench/run{' --data FOLDER' * bool(run.data)} --seed {run.seed}",
        "date": str(datetime.date.today()),
        "minutes": f"{seconds / 60:.0f}",
        "machine": f"{len(os.sched_getaffinity(0))} cores ({model[0]}) and {memory:.0f} GB",
        "versions": joined((f"{one} {importlib.metadata.version(one)}" for one in packages), ", "),
    }


def measure(run: Run, names: list[str], only: str) -> Results:
    results, began = Results(), time.monotonic()
    for name in names:
        if name in TABLES:
            results.texts[name] = isolated(partial(TABLES[name], run))
        elif races := [race for race in RACES[name](run) if only in race.title]:
            results.races[name] = [run_race(race, run.seed) for race in races]
            results.texts[name] = tables.race_table(results.races[name])
        text = results.texts.setdefault(name, "Not measured.")
        print(f"\n### {name}, at {time.monotonic() - began:.0f} s\n\n{text}", flush=True)
    results.texts |= circumstances(run, time.monotonic() - began)
    return results


def write_page(results: Results) -> None:
    texts = results.texts | {
        "overview": tables.overview(results.races),
        "shortfalls": tables.shortfalls(results.races, LIMITS),
        "growth": tables.growth(results.races),
    }
    page = Template((ROOT / "bench/page.md.in").read_text()).substitute(texts)
    (ROOT / "docs/benchmarks.md").write_text(page)


def main() -> None:
    sections = [*RACES, *TABLES]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=joined(sections, ", "))
    parser.add_argument("--data", type=Path, help="the folder of the public sets")
    parser.add_argument("--seed", type=int, default=int(time.time()), help="fresh by default")
    parser.add_argument("--only", default="", help="only the cases whose titles hold this text")
    parser.add_argument("--rewrite", action="store_true", help="the page, from the last whole run")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"unknown sections: {joined(sorted(unknown))}")
    if arguments.rewrite:
        write_page(pickle.loads(LAST_RUN.read_bytes()))
        return
    warnings.simplefilter("ignore")
    print(f"Seeds from {arguments.seed}.", file=sys.stderr)
    run = Run(arguments.seed, arguments.data and arguments.data.resolve())
    results = measure(run, arguments.sections or sections, arguments.only)
    if not arguments.sections and not arguments.only:
        LAST_RUN.write_bytes(pickle.dumps(results))
        write_page(results)


if __name__ == "__main__":
    main()

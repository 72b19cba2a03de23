"""`planted plot`, which the program hands to this package."""

import argparse
import io
import sys
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np

import planted
from planted import _core, plot
from planted._documents import opened
from planted._inputs import as_table

BAD_INPUT_STATUS = 2
INTERRUPTED_STATUS = 130


def _pair(text: str) -> list[str]:
    if text.count(",") != 1:
        raise argparse.ArgumentTypeError("give two, with a comma between")
    return [part.strip() for part in text.split(",")]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("planted plot", description="Draw a saved result.")
    add = parser.add_argument
    add("result", metavar="RESULT", type=Path, help="A JSON document, from -o or --summary")
    add("-o", "--output", type=Path, required=True, metavar="FIGURE", help=".png, .pdf or .svg")
    add("--data", type=Path, metavar="FILE", help="The array or table that the result came from")
    kinds = [name.replace("_", "-") for name in plot.__all__ if name != "draw"]
    add("--kind", choices=kinds, help="Default: the one that suits the result, and any data")
    add("--component", type=int, metavar="N", help="The one to draw, from 0")
    add("--modes", type=_pair, metavar="A,B", help="Of a block, down and across")
    add("--labels", type=Path, metavar="FILE", help="For a result of `certify`")
    add("--axes", type=_pair, metavar="A,B", help="Two columns to draw the clusters on")
    add("--x", metavar="PARAMETER", help="Across a phase diagram")
    add("--dpi", type=float, default=150, help="Default: %(default)s")
    reading = parser.add_argument_group("Reading the data, as in the other commands").add_argument
    reading("--variable", metavar="NAME")
    reading("--as", dest="form", choices=["matrix", "long", "coordinates", "edges"])
    for name in ("--columns", "--ignore"):
        reading(name, type=lambda text: text.split(","), metavar="NAME[,NAME...]")
    return parser


def _data(request: argparse.Namespace, kind: str) -> object:
    if request.data is None and kind != "clusters":
        raise planted.InputError(f"the {kind} figure needs --data")
    options = {name: getattr(request, name) for name in ("variable", "columns", "ignore")}
    if kind == "block":
        return planted.read(request.data, form=request.form, **options)
    return planted.read_table(request.data, **options) if any(options.values()) else request.data


def _solved_again(result: planted.Document, data: object) -> planted.ClusterResult:
    """A document leaves out the pseudoexpectation, but its settings and seed repeat the solve."""
    saved = opened(result, planted.ClusterResult)
    if saved.program is None:
        raise planted.InputError("only `cluster --method sos` or `sos-literal` has that matrix")
    names = ("k", "method", "moment", "covariance", "min_share", "effort", "seed")
    settings = {name: saved.settings[name] for name in names}
    table = as_table(data, like=saved._labelling)
    again = planted.cluster(table, certificate=False, **settings)
    if again.k != saved.k or not np.allclose(again.centers, saved.centers, equal_nan=True):
        raise planted.InputError("this table and the saved settings give other clusters")
    return again


def _draw(request: argparse.Namespace) -> Any:
    result = planted.load(request.result)
    kind = (request.kind or plot.kind_for(result, request.data is not None)).replace("-", "_")
    if kind == "block":
        modes = request.modes and [int(one) if one.isdecimal() else one for one in request.modes]
        return plot.block(result, _data(request, kind), request.component or 0, modes)
    if kind == "clusters":
        return plot.clusters(result, _data(request, kind), request.labels, request.axes)
    if kind == "comembership":
        return plot.comembership(_solved_again(result, _data(request, kind)))
    further = {"loadings": [request.component], "phase": [request.x]}
    return getattr(plot, kind)(result, *further.get(kind, []))


def _save(request: argparse.Namespace) -> None:
    output = request.output
    for given in (request.result, request.data, request.labels):
        if given is not None and output.exists() and given.exists() and output.samefile(given):
            raise planted.InputError(f"the output {output} would overwrite the input {given}")
    figure = np.ravel(_draw(request))[0].figure
    content = io.BytesIO()
    figure.savefig(content, format=output.suffix[1:] or None, dpi=request.dpi)
    _core.write(output, content.getvalue())


def main() -> int:
    request = _parser().parse_args()
    matplotlib.use("agg")
    try:
        _save(request)
    except (ValueError, OSError) as error:
        message = "".join(letter if letter.isprintable() else "?" for letter in str(error))
        print(f"planted: {message}", file=sys.stderr)
        return BAD_INPUT_STATUS
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    return 0

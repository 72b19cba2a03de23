"""What `cluster`, `certify` and `predict` return."""

import textwrap
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from planted._core import InputError
from planted._data import Labelling, Names
from planted._documents import Document, Record, Result, brief
from planted._types import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd


class LossGuarantee(Record):
    loss: float
    lower_bound: float
    epsilon: float | None


class Guarantee(Record):
    """No large set with comparable moments has more than `epsilon` outside one cluster."""

    informative: bool
    epsilon: float
    bound_exact: Fraction | None
    one_to_one: bool | None
    beyond_chance: bool | None
    rivals: Literal["common", "matched"] | None
    slack: float | None
    size_share: float | None
    least_sizes: Integers | None
    points: int | None
    histogram_epsilon: float | None
    pseudoexpectation_epsilon: float | None
    rounding_error: float | None
    kmeans: LossGuarantee | None
    groups: Integers | None
    _shown = ("informative", "epsilon", "groups")


class GaussianDistance(Record):
    distance: float
    typical: float
    rows: int


class Named(Document):
    """A document that names a table's columns, so that later calls can find them."""

    @classmethod
    def _stored(cls, text: str, fields: dict[str, Any]) -> Self:
        document = super()._stored(text, fields)
        names = [None, fields.get("columns") or None]
        document._labelling = Labelling(
            ["", ""], names, fields.get("positions", ()), fields.get("cluster_names", ())
        )
        return document


class ClusterCertificate(Named, Guarantee, format="planted.cluster-certificate"):
    """A guarantee and its proof, which `verify` checks and `save` writes.

    `overlapping` lists the pairs of clusters that are most to blame if it says nothing. A result
    has that, the statement and the distances, which the certificate's own file leaves out.
    """

    statement: str | None
    overlapping: list[tuple[int, ...]] | None
    trimmed_share: float | None
    gaussian_distances: list[GaussianDistance | None] | None
    coarser: Guarantee | None
    _shown = ("informative", "epsilon", "statement")

    @cached_property
    def _text(self) -> str:
        if "report" not in self._parts:
            raise InputError(
                "there is no proof: the certificate was skipped or interrupted, or the result was "
                "loaded from its document, which holds only the figures"
            )
        return self._report.write(self._labelling)

    def __getstate__(self) -> dict[str, Any]:
        has_proof = "report" in self._parts or "_text" in vars(self)
        state = super().__getstate__() if has_proof else {"_parts": {}, "_labelling": Labelling()}
        return state | {"_fields": self._fields}


class Rows(Result):
    """A label for each row of a table."""

    k: int
    sizes: Integers
    outliers: int

    @property
    def labels(self) -> Integers:
        """Each row's cluster, from 0, or -1 for an outlier."""
        labels: Integers = self._array("labels", "a document holds none; use `planted.predict`")
        return labels

    @property
    def probabilities(self) -> Floats:
        """Each row's chance of each cluster, and last that of being an outlier."""
        chances: Floats = self._array("probabilities", "ask for them, with probabilities=True")
        return chances

    @property
    def row_names(self) -> Names:
        """The table's own, if it has any."""
        return self._labelling.of_mode(0)

    def to_frame(self) -> "pd.DataFrame":
        """The labels, and any probabilities, under the table's own index."""
        import pandas as pd

        frame = pd.DataFrame({"label": self.labels}, index=self.row_names)
        if "probabilities" in self._parts:
            frame[probability_names(self.k)] = self.probabilities
        return frame

    def __repr__(self) -> str:
        clusters = f"{self.k} cluster{'s' * (self.k != 1)} of {brief(self.sizes)} rows"
        return self._heading(clusters, f"{self.outliers} outlier{'s' * (self.outliers != 1)}")


def probability_names(clusters: int) -> list[str]:
    return [f"cluster_{number}" for number in range(clusters)] + ["outlier"]


class Prediction(Rows, format="planted.predict"):
    """New rows, placed in the clusters of an earlier result."""

    log_likelihood: float | None


class Certified(Rows, Named):
    shape: tuple[int, ...]
    centers: Floats
    columns: list[Any]
    positions: list[int]
    cluster_names: list[Any]

    def _restore_names(self, fields: dict[str, Any]) -> None:
        if (columns := self._labelling.of_mode(-1)) is not None:
            fields["columns"] = list(columns)
        fields["cluster_names"] = list(self._labelling.clusters)

    @cached_property
    def certificate(self) -> ClusterCertificate:
        proof = {"report": self._parts["proof"]} if "proof" in self._parts else {}
        certificate = ClusterCertificate(proof, self._labelling)
        certificate._fields = self._fields["certificate"] | {
            "format": certificate._format,
            "version": self.version,
        }
        return certificate

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"certificate": self.certificate}

    def __repr__(self) -> str:
        statement = textwrap.fill(self.certificate.statement or "", 96)
        return f"{super().__repr__()}\n{textwrap.indent(statement, '  ')}"


class CertifyResult(Certified, format="planted.certify"):
    """What is guaranteed about given labels. `cluster_names` are those labels as given."""

    def to_frame(self) -> "pd.DataFrame":
        """Each row's cluster by its number, and by its name as given."""
        frame = super().to_frame()
        frame["name"] = frame["label"].map(dict(enumerate(self.cluster_names)))
        return frame


class MixtureComponent(Record):
    cluster: int
    weight: float
    mean: Floats
    covariance: Floats


class MixtureModel(Record):
    columns: Integers
    covariance: str
    degrees_of_freedom: int
    background: float
    ranges: Floats
    components: list[MixtureComponent]
    _shown = ("covariance", "degrees_of_freedom", "background")


class Program(Record):
    """The sum-of-squares program. If it has not converged, the labels are rounded all the same."""

    converged: bool
    points: int
    size: float
    bound: float
    steps: int


class ClusterResult(Certified, format="planted.cluster"):
    """Clusters, numbered from the largest."""

    model: MixtureModel
    program: Program | None

    @property
    def comembership(self) -> Floats:
        """The pseudoexpectation of w w', on `program_rows`."""
        matrix: Floats = self._array("comembership", "only a fresh sum-of-squares result has")
        return matrix

    @property
    def program_rows(self) -> Integers:
        """The rows that were in the program. The model labels the others."""
        rows: Integers = self._array("program_rows", "only a fresh sum-of-squares result has")
        return rows

    def __repr__(self) -> str:
        inexact = self.program is not None and not self.program.converged
        return super().__repr__() + "\n  The program did not converge." * inexact

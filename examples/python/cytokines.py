"""Which cells answer which IL-2 mutants, in TensorLy's copy of Orcutt-Jahns and others' data."""

import tensorly
import xarray
from tensorly.datasets import load_IL2data

import planted

data = load_IL2data()
responses = xarray.DataArray(data.tensor, dict(zip(data.dims, data.ticks, strict=True)), data.dims)

result = planted.recover(responses, nonnegative="all")
print(result)

rebuilt = tensorly.cp_to_tensor(result.to_cp()) + result.offset
unexplained = float(((responses - rebuilt) ** 2).sum() / (responses**2).sum())
print(f"TensorLy's form of it leaves {unexplained:.1%} of the sum of squares.")

planted.plot.loadings(result, range(3))[0, 0].figure.savefig("cytokines.png")

"""Three cultivars from their chemistry alone, in scikit-learn's copy of Forina and others' data."""

import pandas as pd
from sklearn.datasets import load_wine

import planted

wines, cultivars = load_wine(return_X_y=True, as_frame=True)

result = planted.cluster(wines, k=3)
print(result)
print(pd.crosstab(result.to_frame()["label"], cultivars))
print("The certificate holds:", planted.verify(result.certificate, wines).accepted)

planted.plot.clusters(result, wines).figure.savefig("wines.png")  # type: ignore[union-attr]

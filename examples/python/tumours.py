"""A few measurements that describe breast tumours, in scikit-learn's copy of Wolberg's data."""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import planted

measurements, benign = load_breast_cancer(return_X_y=True, as_frame=True)

pipeline = make_pipeline(planted.SparsePCA(n_components=3, scale=True), LogisticRegression())
search = GridSearchCV(pipeline, {"sparsepca__k": [2, 4, 6]}).fit(measurements, benign)
print(f"{search.best_params_} classifies {search.best_score_:.1%} of held-out tumours.")

result = search.best_estimator_[0].result_
print(result)
planted.plot.loadings(result)[0, 0].figure.savefig("tumours.png")

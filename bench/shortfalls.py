"""What holds back a case that is short, by the start of "table: case". The page explains each."""

LIMITS = {
    "strong: 31 x": "Testing",
    "real: ": "Testing, and fitting to the end",
    "hypergraphs: ": "Testing, and more starts",
    "pca: ": "Proving",
    "pca: 70,000 x": "The same BLAS call",
    "pca: 700,000 x": "The same BLAS call",
    "small_tables: ": "Choosing a model",
    "large_tables: Round: 2,500,000": "Labelling",
    "large_tables: Round: 300 x": "Modelling each column",
    "sos: ": "Interior point",
    "sos: Box": "Slow splitting",
    "small_tables: Elongated": "Whole covariances",
    "baselines: ": "Testing",
    "baselines: spectral": "The same products",
    "baselines: covariance-thresholding": "The same products",
    "baselines: diagonal-thresholding, sigma": "Memory bandwidth",
    "baselines: partial-trace, sigma": "Memory bandwidth",
    "reading: ": "Converting numbers",
    "others: `detect`": "Reading cell by cell",
}

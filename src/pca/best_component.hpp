#pragma once

#include "pca/covariance_matrix.hpp"
#include "planted/sparse_pca.hpp"

namespace planted {

/// Finds k variables, and bounds what any others could do. Leaves the raw variance and the share
/// unset. It may lower the covariance's ceilings.
SparseComponent best_component(CovarianceMatrix& covariance, Index k,
                               const SparsePcaOptions& options, Monitor& monitor);

}  // namespace planted

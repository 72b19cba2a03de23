#pragma once

#include <functional>
#include <optional>

#include "core/dense.hpp"
#include "core/random.hpp"
#include "sos/basis.hpp"

// Where a pseudoexpectation suggests that minimisers lie.
namespace planted {

/// A monomial's pseudo-moment, if there is one.
using MomentOf = std::function<std::optional<double>(const Monomial&)>;

/// The Gaussian with the pseudoexpectation's means, and its covariances within each clique.
class GaussianStarts {
 public:
  GaussianStarts(const WorkingModel& model, const Cliques& cliques, const MomentOf& moment_of);

  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] double greatest_variance() const { return greatest_variance_; }
  [[nodiscard]] Vector deviation(RandomKey key) const;  ///< A draw, less the mean.

 private:
  struct Part {
    std::vector<int> variables;  ///< Those of earlier cliques come first.
    Eigen::Index known;
    Matrix factor;
  };

  Vector mean_;
  double greatest_variance_ = 0;
  std::vector<Part> parts_;
};

/// If the moments below the degree are those of a few points, these points: they are the joint
/// eigenvalues of multiplication by each variable. Otherwise only starts like any others.
std::vector<Vector> atoms_of(const WorkingModel& model, int degree, const MomentOf& moment_of,
                             RandomKey key);

}  // namespace planted

#pragma once

#include "core/monitor.hpp"
#include "planted/sos.hpp"
#include "sos/local_search.hpp"
#include "sos/starts.hpp"

namespace planted {

/// Collects the best feasible points that descents from pseudoexpectations reach.
class PointSearch {
 public:
  /// The model, the symmetry and the plan outlive this.
  PointSearch(const WorkingModel& model, const SignSymmetry& symmetry, const Plan& plan,
              std::uint64_t seed);

  /// A few descents, cheap enough for the middle of a solve.
  void glance(const MomentOf& moment_of);
  /// Enough descents to find several minimisers where there are several.
  void explore(const MomentOf& moment_of, Monitor& monitor);

  /// The points that tie for the best value, which the first has.
  [[nodiscard]] const std::vector<LocalMinimum>& best() const { return best_; }
  /// Those and their mirror images, in the problem's own terms and in order.
  [[nodiscard]] std::vector<Point> points() const;

 private:
  void descend_from(std::vector<Vector> starts);
  [[nodiscard]] std::vector<Vector> draws(const GaussianStarts& gaussian, Index count);

  const WorkingModel& model_;
  const SignSymmetry& symmetry_;
  const Plan& plan_;
  LocalSearch search_;
  RandomKey key_;
  std::vector<LocalMinimum> best_;
  std::vector<Vector> visited_;  ///< Local minima in real variables.
  int glances_ = 0;
};

}  // namespace planted

#include "cluster/loss_program.hpp"

#include <algorithm>
#include <utility>

#include "sdp/kmeans_relaxation.hpp"

namespace planted {
namespace {

/// The labels as packed matrices.
struct LabelMatrices {
  Vector partition;  ///< 1 / size within each cluster.
  Vector apart;      ///< 1 between different clusters.
  Vector weights;    ///< 1 everywhere.
  Index k;
  double smallest;
};

LabelMatrices label_matrices(std::span<const int> labels) {
  const Index n = std::ssize(labels);
  Vector sizes = Vector::Zero(std::ranges::max(labels) + 1);
  for (const int label : labels) ++sizes[label];
  LabelMatrices matrices{Vector::Zero(packed_size(n)), Vector::Zero(packed_size(n)),
                         pack(Matrix::Ones(n, n)), sizes.size(), sizes.minCoeff()};
  for_each_cell(n, [&](Index row, Index column, Index place) {
    if (labels[row] == labels[column]) {
      matrices.partition[place] = matrices.weights[place] / sizes[labels[row]];
    } else {
      matrices.apart[place] = matrices.weights[place];
    }
  });
  return matrices;
}

void append_multipliers(const KmeansDual& dual, std::vector<double>& out) {
  for_each_cell(dual.rows.size(),
                [&](Index row, Index column, Index) { out.push_back(dual.matrix(row, column)); });
  out.insert(out.end(), dual.rows.begin(), dual.rows.end());
  out.insert(out.end(), dual.factor.data(), dual.factor.data() + dual.factor.size());
}

/// Stops once enough(bound, gain of the last round) holds or the budget, in the cone's units of
/// work, is spent. Any dual proves something, so the best one met is kept.
template <class Enough>
KmeansDual solve_loosely(KmeansSplitting& splitting, double budget, Monitor& monitor,
                         const Enough& enough) {
  // Each bound costs a decomposition, which is worth several steps.
  constexpr Index round_steps = 20;
  constexpr Index most_rounds = 10;
  DouglasRachford iteration(splitting);
  std::optional<KmeansDual> best;
  double last = -std::numeric_limits<double>::infinity();
  for (Index round = 1; round <= most_rounds; ++round) {
    const SolverEnding ending = iteration.run(
        {.tolerance = 1e-6, .floor = 0, .most_steps = round * round_steps}, INFINITY, monitor);
    KmeansDual dual = splitting.complete(iteration.dual());
    const double gain = dual.bound - std::exchange(last, dual.bound);
    if (!best || dual.bound > best->bound) best = std::move(dual);
    if (ending != SolverEnding::stalled || splitting.cone().work() > budget ||
        enough(best->bound, std::abs(gain)))
      break;
  }
  return *best;
}

}  // namespace

LossProof prove_loss(const Matrix& points, std::span<const int> labels, Monitor& monitor) {
  const Index n = points.rows();
  const LabelMatrices given = label_matrices(labels);
  const double unit = (points.colwise().maxCoeff() - points.colwise().minCoeff()).maxCoeff();
  Vector distances = half_squared_distances(points, unit);
  const double loss = distances.dot(given.partition);
  // With one cluster, or no loss, the labels cannot be bettered.
  if (given.k < 2 || !(loss > 1e-200) || monitor.should_stop()) return {};
  // Any lower cost gives a valid bound, and distant clusters would otherwise swamp the loss.
  const double widest = ((given.weights - given.apart).array() * distances.array()).maxCoeff() / 2;
  distances = distances.cwiseMin(given.weights * 4 * (widest + (loss / given.smallest)));

  const SerialBlas serial;
  const auto k = static_cast<double>(given.k);
  LossProof proof;
  KmeansSplitting lowest(n, given.k, distances, std::min(k + 2, 15.0));
  const auto near_the_loss = [&](double bound, double gain) {
    return loss - bound < 1e-5 * loss || gain < (loss - bound) / 20;
  };
  append_multipliers(solve_loosely(lowest, 0.05, monitor, near_the_loss), proof.bound);
  if (monitor.should_stop()) return proof;

  KmeansSplitting farthest(n, given.k, -given.apart, k / 2, distances / loss);
  const auto settles_interval = [&](double bound, double gain) {
    const double mixing = -bound;
    return mixing < 1 || gain < mixing / 30 || mixing - (5 * gain) > given.smallest;
  };
  const KmeansDual dual = solve_loosely(farthest, 0.08, monitor, settles_interval);
  if (-dual.bound >= given.smallest) return proof;
  proof.interval = {dual.limit / loss};
  append_multipliers(dual, proof.interval);
  return proof;
}

}  // namespace planted

#include "cluster/fitter.hpp"

#include <set>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

constexpr double fitting_depth = 7;
constexpr int steps_between_reviews = 4;
// About in nanoseconds. Less than this is not worth waking a thread for.
constexpr Index work_per_piece = 100'000;
constexpr Index most_pieces = 16;

Tally tally_from_sums(const double* sums, const Mixture& mixture, Index part, Sums kind) {
  const Index width = mixture.width();
  // The constant keeps a part that holds no point where it is.
  const double pull = sums[1] + 1e-280;
  const Vector shift = Eigen::Map<const Vector>(sums + 2, width) / pull;
  const double* products = sums + 2 + width;
  Matrix covariance(width, kind == Sums::dense ? width : 1);
  for (Index row = 0; row < width; ++row) {
    for (Index column = 0; kind == Sums::dense && column < row; ++column) {
      covariance(row, column) = covariance(column, row) =
          (*products++ / pull) - (shift[row] * shift[column]);
    }
    // The excess covers the cancellation, and so keeps the matrix positive semidefinite.
    covariance(row, kind == Sums::dense ? row : 0) =
        ((1 + 1e-11) * *products++ / pull) - (shift[row] * shift[row]);
  }
  return {std::max(sums[0], 1e-6), mixture.parts[part].mean + shift, std::move(covariance)};
}

/// A skewed cluster's tail also suits the background, but stays near the cluster. So the background
/// gets little more than twice the points that lie in the emptier half of its box, or far out.
double background_count(const Matrix& findings, const Sample& sample) {
  constexpr double far_deviations = 6;
  constexpr double most_per_far_point = 2.5;
  const auto distances = findings.col(squared_distance);
  const double far = std::min(std::pow(std::sqrt(sample.width()) + far_deviations, 2),
                              quantile(distances.tail(findings.rows() - sample.count), 0.5));
  const auto strays = sample.weights.array() * findings.col(stray_chance).array();
  return std::min(strays.sum(),
                  most_per_far_point * (distances.array() > far).select(strays, 0).sum());
}

}  // namespace

Fitter::Fitter(Sample sample, const ClusterOptions& options, Monitor& monitor)
    : sample_(std::move(sample)),
      family_(options.covariance),
      finds_k_(!options.k),
      monitor_(&monitor) {}

Fit Fitter::assess(Mixture mixture, Sums kind, Assignment assignment) const {
  Densities densities(mixture, fitting_depth);
  densities.assignment = assignment;
  const Index rows = sample_.points.rows();
  const Index pieces = std::clamp<Index>(
      rows * (mixture.size() + 4) * (sample_.width() + 8) / work_per_piece, 1, most_pieces);
  const Index length = divide_up(rows / tile_rows, pieces) * tile_rows;
  std::vector<Matrix> sums(divide_up(rows, length));
  Matrix findings(rows, finding_count);
  parallel_ranges(rows, length, [&](Index begin, Index end) {
    Matrix& own = sums[begin / length].setZero(sum_count(kind, sample_.width()), mixture.size());
    expect(densities,
           {&sample_.points, begin, end, &findings, nullptr, &sample_.weights, kind, &own});
  });
  for (std::size_t piece = 1; piece < sums.size(); ++piece) sums[0] += sums[piece];

  Tallies tallies{{}, restraints_.no_scatter ? 0 : background_count(findings, sample_)};
  tallies.parts.reserve(mixture.size());
  for (Index part = 0; part < mixture.size(); ++part)
    tallies.parts.push_back(tally_from_sums(&sums[0](0, part), mixture, part, kind));
  const double score =
      sample_.weights.dot(findings.col(log_density)) - price_of(mixture, sample_, finds_k_);
  return {std::move(mixture), std::move(tallies), std::move(findings), score};
}

Sums Fitter::fullest_sums() const {
  const bool dense = family_ == Covariance::automatic ? sample_.allows_dense() : is_dense(family_);
  return dense ? Sums::dense : Sums::diagonal;
}

Fit Fitter::converge(Tallies tallies, Tails tails, const Patience& patience) const {
  Covariance chosen = family();
  double last_score = -std::numeric_limits<double>::infinity();
  for (int step = 0;; ++step) {
    const bool chooses = step % steps_between_reviews == 0 && family() == Covariance::automatic;
    Mixture mixture = chooses ? estimate_best(tallies, tails, sample_, finds_k_)
                              : estimate(tallies, chosen, tails, sample_);
    chosen = mixture.family;
    const bool may_end = step % steps_between_reviews == steps_between_reviews - 1 ||
                         step + 1 >= patience.steps || should_stop();
    Fit fit =
        assess(std::move(mixture), may_end || is_dense(chosen) ? fullest_sums() : Sums::diagonal,
               step % steps_between_reviews == 0 ? Assignment::soft_and_drawn : Assignment::soft);
    const bool settled = !(fit.score - last_score > patience.gain * sample_.total);
    if (may_end && (settled || step + 1 >= patience.steps || should_stop())) return fit;
    last_score = fit.score;
    tallies = std::move(fit.tallies);
    if (step % steps_between_reviews != 0) continue;
    const auto [better, factor] = estimate_tails(fit.findings, sample_, fit.mixture.size());
    if (better.freedom() == tails.freedom()) continue;
    tails = better;
    for (Tally& tally : tallies.parts) tally.covariance *= factor;
  }
}

std::vector<int> Fitter::labels(const Fit& fit) const {
  std::vector<int> labels(sample_.count);
  for (Index row = 0; row < sample_.count; ++row) {
    labels[row] = fit.findings(row, stray_chance) > 0.5
                      ? static_cast<int>(fit.mixture.size())
                      : static_cast<int>(fit.findings(row, nearest_part));
  }
  return labels;
}

Index Fitter::clusters_filled(const Fit& fit) const {
  std::set<int> filled;
  for (const int part : labels(fit)) {
    if (part < fit.mixture.size() && fit.mixture.parts[part].cluster >= 0)
      filled.insert(fit.mixture.parts[part].cluster);
  }
  return std::ssize(filled);
}

std::vector<Index> Fitter::sort_by_part(Fit& fit) {
  std::vector<Index> order;
  order.reserve(sample_.count);
  std::vector<Index> starts{0};
  for (const std::vector<Index>& rows : rows_by_label(labels(fit), fit.mixture.size() + 1)) {
    order.insert(order.end(), rows.begin(), rows.end());
    starts.push_back(std::ssize(order));
  }
  sample_.reorder(order);
  fit.findings.topRows(sample_.count) = fit.findings(order, Eigen::all).eval();
  return starts;
}

}  // namespace planted

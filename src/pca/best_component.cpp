#include "pca/best_component.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/counting.hpp"
#include "pca/proof_tree.hpp"

namespace planted {
namespace {

/// About what a node among a hundred candidates takes.
constexpr Index work_per_node = 1 << 15;

/// Rounding can stand in for the tolerance only this far. Beside a vast earlier component, it
/// could otherwise hide any error.
constexpr double most_rounding_gap = 1e-6;

/// Gershgorin's bound, or that of a matrix with entries sqrt(c_i c_j), whose norm is its trace.
double quick_bound(const CovarianceMatrix& covariance, Index k) {
  const Vector& variances = covariance.variances();
  std::vector<double> largest(k);
  std::ranges::partial_sort_copy(covariance.couplings(), largest, std::greater());
  return std::min((variances + (static_cast<double>(k - 1) * covariance.ceilings())).maxCoeff(),
                  std::accumulate(largest.begin(), largest.end(), 0.0) +
                      (variances - covariance.couplings()).maxCoeff());
}

/// Closes the gap from both sides. Easy problems end in the first steps, so each costs more than
/// those before it.
class GapCloser {
 public:
  GapCloser(CovarianceMatrix& covariance, Index k, const SparsePcaOptions& options,
            Monitor& monitor)
      : covariance_(&covariance),
        options_(&options),
        monitor_(&monitor),
        search_(covariance, k, monitor),
        tree_(covariance, search_, monitor),
        budget_(options.nodes * work_per_node),
        bound_(quick_bound(covariance, k)) {}

  void run() {
    begin_proving();
    // The first climb is often the best, and proving it can cost less than a beam.
    prove(std::min(budget_ / 16, 16 * work_per_node));
    if (is_over()) return;
    search_.run_beam(128, 3e5, options_->seed);
    prove(budget_ / 16);
    if (is_over()) return;
    search_widely();
    begin_proving();
    for (const Index parts : {4, 1}) {
      const Index share = (budget_ - spent_) / parts;
      const Index end = spent_ + share;
      prove(share / 2);
      lower_bound(end - spent_);
    }
    prove(budget_ - spent_);
  }

  [[nodiscard]] SparseComponent result() const {
    Spike best = search_.best();
    make_canonical(best, {.order = 2, .sizes = {covariance_->size()}, .k = {search_.k()}});
    SparseComponent component{std::move(best.modes[0])};
    const bool is_nothing = is_closed() && value() <= rounding() && covariance_->is_exhausted();
    component.upper_bound = std::max(bound_, value()) + rounding();
    component.variance = is_nothing ? 0 : value();
    component.gap = is_nothing ? 0 : 1 - (value() / component.upper_bound);
    component.optimal =
        is_closed() && component.gap <= std::max(options_->tolerance, most_rounding_gap);
    component.nodes = divide_up(spent_, work_per_node);
    return component;
  }

 private:
  [[nodiscard]] double value() const { return std::max(search_.best().strength, 0.0); }
  [[nodiscard]] double rounding() const { return covariance_->rounding(search_.k(), value()); }
  /// The bound to prove. The margin is what spares the tree from listing ties.
  [[nodiscard]] double goal() const {
    const double margin = std::max((options_->tolerance * value()) - (2 * rounding()), rounding());
    return std::max(value() + margin, least_goal_);
  }
  [[nodiscard]] bool is_closed() const {
    return bound_ <=
           value() + std::max((options_->tolerance * value()) - rounding(), 3 * rounding());
  }
  [[nodiscard]] bool is_over() const { return is_closed() || monitor_->should_stop(); }

  void begin_proving() {
    monitor_->begin_stage("branch and bound", std::log(std::max<Index>(budget_, 1)));
    monitor_->advance(static_cast<double>(spent_));
  }

  void prove(Index work) {
    for (const Index end = spent_ + work; !is_over();) {
      spent_ += tree_.advance(goal(), end - spent_);
      if (tree_.is_complete()) bound_ = std::min(bound_, tree_.threshold());
      if (!tree_.was_exceeded()) return;
      // Rounding may leave the block that exceeded no better than the best.
      least_goal_ = tree_.threshold() + (rounding() / 4);
    }
  }

  void search_widely() {
    bound_ = std::min(bound_, search_.use_spectrum());
    if (is_over()) return;
    const auto size = static_cast<double>(covariance_->size());
    // Products in floats, of half the matrix, run far faster than the tree's reading of entries.
    const double measuring = size * size * static_cast<double>(covariance_->root_rows()) / 128;
    if (measuring <= static_cast<double>(budget_)) covariance_->measure_ceilings(*monitor_);
    monitor_->begin_stage("beam search");
    bound_ = std::min(bound_, quick_bound(*covariance_, search_.k()));

    if (!is_over()) search_.run_beam(1024, std::min(1e8, 4e3 * size * size), options_->seed);
  }

  /// A higher threshold needs a far smaller tree. Bisects for the least that the work can prove.
  void lower_bound(Index work) {
    const Index end = spent_ + work;
    double unproved = goal();
    for (int step = 0; step < 12 && spent_ < end && !is_over(); ++step) {
      ProofTree tree(*covariance_, search_, *monitor_);
      const double threshold = (std::max(unproved, goal()) + bound_) / 2;
      spent_ += tree.advance(threshold, std::min(work / 3, end - spent_));
      (tree.is_complete() ? bound_ : unproved) = std::min(bound_, threshold);
    }
  }

  CovarianceMatrix* covariance_;
  const SparsePcaOptions* options_;
  Monitor* monitor_;
  SupportSearch search_;
  ProofTree tree_;
  Index budget_;
  Index spent_ = 0;
  double bound_;  ///< Before rounding is allowed for.
  double least_goal_ = 0;
};

}  // namespace

SparseComponent best_component(CovarianceMatrix& covariance, Index k,
                               const SparsePcaOptions& options, Monitor& monitor) {
  GapCloser closer(covariance, k, options, monitor);
  closer.run();
  return closer.result();
}

}  // namespace planted

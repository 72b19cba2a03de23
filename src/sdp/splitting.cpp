#include "sdp/splitting.hpp"

#include <utility>

#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr Index piece_length = 4096;
constexpr Index steps_between_assessments = 5;
constexpr Index first_intervention = 20;
constexpr double trial_share = 0.08;
constexpr double work_per_entry = 1.5e-8;

/// Interventions clear the acceleration's memory, so they come at widening intervals.
Index next_after(Index step) { return step + std::max<Index>(10, step / 2); }

/// Calls visit on slices of the vectors' entries, on every thread, and returns the roots of the
/// sums of the two numbers that it returns.
template <class Visit>
Eigen::Array2d norms_over_pieces(Index size, const Visit& visit) {
  Eigen::Array2Xd squares(2, divide_up(size, piece_length));
  parallel_ranges(size, piece_length, [&](Index begin, Index end) {
    squares.col(begin / piece_length) = visit(Eigen::seqN(begin, end - begin));
  });
  return squares.rowwise().sum().sqrt();
}

}  // namespace

DouglasRachford::DouglasRachford(Splitting& splitting, std::optional<double> penalty)
    : splitting_(splitting),
      next_adaptation_(first_intervention),
      next_rounding_(first_intervention / 2) {
  const auto [centre, gradient] = splitting.start();
  first_primal_norm_ = std::max(centre.norm(), 1e-9);
  // Costs are of size about 1, but the equalities may leave them no gradient.
  first_dual_norm_ = std::max(gradient.norm(), 1e-2 / first_primal_norm_);
  // The solution is usually much longer than the centre, and a low penalty keeps the rank low.
  penalty_ = penalty.value_or(0.05 * first_dual_norm_ / first_primal_norm_);
  state_ = penalty ? centre : centre - gradient / penalty_;
  for (Vector* vector : {&projected_, &residual_, &dual_}) vector->resize(state_.size());
  anderson_.emplace(state_.size());
  evaluate();
}

const Vector& DouglasRachford::dual() {
  parallel_ranges(state_.size(), piece_length, [&](Index begin, Index end) {
    const auto piece = Eigen::seqN(begin, end - begin);
    dual_(piece) = penalty_ * (projected_(piece) - state_(piece) - residual_(piece));
  });
  return dual_;
}

void DouglasRachford::evaluate() {
  splitting_.project(state_, projected_, std::exchange(exactly_, false));
  const Eigen::Array2d sizes = norms_over_pieces(state_.size(), [&](const auto& piece) {
    residual_(piece) = 2 * projected_(piece) - state_(piece);
    return Eigen::Array2d(projected_(piece).squaredNorm(),
                          (projected_(piece) - state_(piece)).squaredNorm());
  });
  primal_norm_ = sizes[0];
  dual_norm_ = penalty_ * sizes[1];
  splitting_.fit(residual_, penalty_);
  residual_norm_ = norms_over_pieces(state_.size(), [&](const auto& piece) {
    return Eigen::Array2d((residual_(piece) -= projected_(piece)).squaredNorm(), 0);
  })[0];
}

double DouglasRachford::error() const {
  return residual_norm_ * (dual_norm_ + (penalty_ * primal_norm_));
}

SolverEnding DouglasRachford::run(const Accuracy& accuracy, double budget, Monitor& monitor) {
  while (!monitor.should_stop()) {
    bool intervened = false;
    if (steps_ % steps_between_assessments == 0) {
      if (!(primal_norm_ < 1e7 * first_primal_norm_)) return SolverEnding::unbounded;
      if (!(dual_norm_ < 1e6 * first_dual_norm_) || (seems_infeasible_ && accuracy.heeds_suspicion))
        return SolverEnding::infeasible;
      if (closes_gap(accuracy)) return SolverEnding::solved;
      if (is_hopeless(accuracy, budget, monitor)) return SolverEnding::stalled;
      intervened = jump() || adapt_penalty();
    }
    intervened ? anderson_->forget() : anderson_->advance(state_, residual_, residual_norm_);
    ++steps_;
    evaluate();
  }
  return SolverEnding::stopped;
}

bool DouglasRachford::closes_gap(const Accuracy& accuracy) {
  const double value = splitting_.value();
  if (accuracy.positive_suffices && value > 0 && splitting_.bound(dual()) > value / 4) return true;
  // The dual is often good enough long before the primal has reached the incumbent.
  if (std::isfinite(incumbent_) &&
      splitting_.adopts_incumbent(dual(), incumbent_ - accuracy.allowed(incumbent_)))
    return true;
  if (residual_norm_ > 3 * accuracy.tolerance * primal_norm_ || steps_ < next_bound_) return false;
  // A bound takes a decomposition.
  next_bound_ = steps_ + (steps_ / 16);
  const double gap = std::abs(value - splitting_.bound(dual()));
  if (gap <= accuracy.allowed(value)) return true;
  // The residual cannot explain this gap, so the projection may have missed a direction.
  exactly_ = gap > 10 * error();
  return false;
}

/// Judges by the pace of the last third of the steps, and is lenient near the end.
bool DouglasRachford::is_hopeless(const Accuracy& accuracy, double budget, Monitor& monitor) {
  const double missing = std::log1p(residual_norm_ / (accuracy.tolerance * primal_norm_));
  const double before = least_missing_.empty() ? missing : least_missing_.back();
  least_missing_.push_back(std::min(before, missing));
  monitor.advance((before - least_missing_.back()) / least_missing_.front());

  const double gained = least_missing_[least_missing_.size() * 2 / 3] - least_missing_.back();
  const double work =
      splitting_.cone().work() + (work_per_entry * static_cast<double>(steps_ * state_.size()));
  const double whole_work = work * (1 + (least_missing_.back() / (3 * gained)));
  if (work > trial_share * budget && !(whole_work < budget / 2) &&
      (least_missing_.back() > 3 || work > budget / 2))
    return true;
  return steps_ >= accuracy.most_steps || (steps_ > 3000 && gained < 0.03);
}

/// The penalty converts between the primal and the dual. The rule is the geometric mean of the
/// ratio of their sizes, which is steady, and that of their movements, which shows the one that
/// lags.
bool DouglasRachford::adapt_penalty() {
  if (steps_ < next_adaptation_) return false;
  next_adaptation_ = next_after(steps_);
  Vector slack = penalty_ * (projected_ - state_);
  const double by_size = 0.5 * std::max(dual_norm_, first_dual_norm_ / 100) / primal_norm_;
  const double by_movement =
      last_slack_.size() == 0 ? by_size
                              : (slack - last_slack_).norm() / (projected_ - last_primal_).norm();
  const bool stands_still = std::abs(std::exchange(last_residual_norm_, residual_norm_) -
                                     residual_norm_) < 0.01 * residual_norm_;
  seems_infeasible_ = stands_still && by_movement > 100 * by_size && !std::isfinite(incumbent_);
  last_slack_ = std::move(slack);
  last_primal_ = projected_;
  const double change =
      std::clamp(std::sqrt(by_size * std::max(by_movement, by_size / 1e3)) / penalty_, 0.1, 10.0);
  if (!(std::max(change, 1 / change) > 1.5)) return false;
  state_ = projected_ + (state_ - projected_) / change;
  penalty_ *= change;
  return true;
}

/// Near ties between solutions make the primal creep, which a jump to the best of them ends. A jump
/// also discards what drives the dual, so it is repeated only once the residual stands still.
bool DouglasRachford::jump() {
  const bool creeps = std::isfinite(incumbent_) &&
                      anderson_->recent_change() < 0.05 * residual_norm_ && steps_ >= next_repeat_;
  if (steps_ < next_rounding_ && !creeps) return false;
  if (steps_ >= next_rounding_) next_rounding_ = next_after(steps_);
  if (creeps) next_repeat_ = steps_ + (steps_ / 4);
  const auto found = splitting_.round();
  if (!found) return false;
  incumbent_ = std::min(incumbent_, found->value);
  const bool is_new = found->value + (1e-9 * std::abs(found->value)) < jumped_to_;
  if (!(is_new || creeps) || found->value > splitting_.value() + (error() / 10)) return false;
  const Vector move = found->matrix - projected_;
  jumped_to_ = found->value;
  state_ += move;
  if (last_primal_.size() > 0) last_primal_ += move;
  return true;
}

}  // namespace planted

#include "sdp/splitting.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "sdp/tune.hpp"

namespace planted {
namespace {

constexpr Index piece_length = 4096;
constexpr Index steps_between_assessments = 5;
constexpr Index most_steps = 50'000;
constexpr double work_per_entry = 1.5e-8;

}  // namespace

DouglasRachford::DouglasRachford(Splitting& splitting)
    : splitting_(splitting), next_adaptation_(TUNE(ADAPT0, 20)), next_jump_(TUNE(JUMP0, 30)) {
  const auto [centre, gradient] = splitting.start();
  first_primal_norm_ = std::max(centre.norm(), 1e-9);
  first_dual_norm_ = std::max(gradient.norm(), 1e-9);
  penalty_ = TUNE(RHO0, 0.03) * first_dual_norm_ / first_primal_norm_;
  state_ = centre - gradient / penalty_;
  projected_.resize(state_.size());
  residual_.resize(state_.size());
  anderson_.emplace(state_.size());
  evaluate();
}

Vector DouglasRachford::dual() const { return penalty_ * (projected_ - state_ - residual_); }

void DouglasRachford::evaluate() {
  splitting_.project(state_, projected_, std::exchange(exactly_, false));
  parallel_ranges(state_.size(), piece_length, [&](Index begin, Index end) {
    const auto piece = Eigen::seqN(begin, end - begin);
    residual_(piece) = 2 * projected_(piece) - state_(piece);
  });
  splitting_.fit(residual_, penalty_);
  Vector squares(divide_up(state_.size(), piece_length));
  parallel_ranges(state_.size(), piece_length, [&](Index begin, Index end) {
    const auto piece = Eigen::seqN(begin, end - begin);
    squares[begin / piece_length] = (residual_(piece) -= projected_(piece)).squaredNorm();
  });
  residual_norm_ = std::sqrt(squares.sum());
}

Ending DouglasRachford::run(const Accuracy& accuracy, double budget, Monitor& monitor) {
  best_step_ = steps_;
  while (true) {
    if (monitor.should_stop()) return Ending::stopped;
    bool changed = false;
    if (steps_ % steps_between_assessments == 0) {
      if (const auto ending = assess(accuracy, monitor)) return *ending;
      const double work = splitting_.cone().work() + (work_per_entry * steps_ * state_.size());
      if (work > budget || steps_ >= most_steps) return Ending::stalled;
      changed = jump() || adapt_penalty();
    }
    if (changed) {
      anderson_->forget();
    } else {
      anderson_->advance(state_, residual_, residual_norm_);
    }
    ++steps_;
    if (steps_ % Index(TUNE(REFRESH, 100000)) == 0) exactly_ = true;
    evaluate();
  }
}

std::optional<Ending> DouglasRachford::assess(const Accuracy& accuracy, Monitor& monitor) {
  primal_norm_ = projected_.norm();
  dual_norm_ = penalty_ * (projected_ - state_).norm();
  if (!(primal_norm_ < 1e7 * first_primal_norm_)) return Ending::unbounded;
  if (!(dual_norm_ < 1e6 * first_dual_norm_)) return Ending::infeasible;
  // What the residual can change in the value and in the bound.
  const double error = residual_norm_ * (dual_norm_ + (penalty_ * primal_norm_));
  if (steps_ % Index(TUNE(EVERY, 20)) == 0) TRACE("%ld t %.3f rho %.2e r %.2e X %.2e S %.2e rank %ld share %.3f val %.8f inc %.8f err %.2e\n", steps_, monitor.seconds(), penalty_, residual_norm_, primal_norm_, dual_norm_, splitting_.cone().greatest_rank(), splitting_.cone().rank_share(), splitting_.value(), incumbent_, error);
  if (closes_gap(accuracy, error)) return Ending::solved;

  const double progress = std::log(residual_norm_ / primal_norm_) / std::log(accuracy.tolerance);
  if (progress > shown_progress_) monitor.advance(progress - std::exchange(shown_progress_, progress));
  if (error < best_error_ / 2) {
    best_error_ = error;
    best_step_ = steps_;
  }
  if (steps_ > (3 * best_step_) + 2000) return Ending::stalled;
  return {};
}

bool DouglasRachford::closes_gap(const Accuracy& accuracy, double error) {
  const double value = splitting_.value();
  if (accuracy.positive_suffices && value > 0 && splitting_.bound(dual()) > value / 4) return true;
  const double allowed = accuracy.allowed(value);
  const bool feasible = residual_norm_ <= TUNE(FEAS, 1) * accuracy.tolerance * primal_norm_;
  const bool attained = std::abs(incumbent_ - value) <= allowed + error;
  if (!(feasible || attained) || gap_per_error_ * error > allowed) return false;

  const double bound = splitting_.bound(dual());
  const double gap = std::min(incumbent_ - bound, feasible ? std::abs(value - bound) : INFINITY);
  TRACE("check %ld gap %.2e allowed %.2e ratio %.2e\n", steps_, gap, allowed, gap / error);
  if (gap <= allowed) return true;
  gap_per_error_ = std::min(gap / error, 3 * gap_per_error_ * allowed / (gap_per_error_ * error));
  // The residual cannot explain this gap, so the projection may have missed a direction.
  exactly_ = value - bound > 10 * error;
  return false;
}

/// The penalty converts between the two solutions. It is best where it makes their typical
/// eigenvalues alike.
bool DouglasRachford::adapt_penalty() {
  if (steps_ < next_adaptation_) return false;
  next_adaptation_ = steps_ * TUNE(ADAPTG, 1.5);
  const double share = splitting_.cone().rank_share();
  const double wanted = TUNE(RHOK, 1) * std::pow(share / (1 - share), TUNE(RHOP, 0.5)) * dual_norm_ / primal_norm_;
  const double change = std::clamp(wanted / penalty_, 0.1, 10.0);
  if (!(std::abs(std::log(change)) > std::log(TUNE(ADAPTT, 1.5)))) return false;
  state_ = projected_ + (state_ - projected_) / change;
  penalty_ *= change;
  return true;
}

/// Near ties between solutions slow the iteration, which a jump to the best of them ends.
bool DouglasRachford::jump() {
  if (steps_ < next_jump_ || splitting_.cone().greatest_rank() > TUNE(JUMPR, 12)) return false;
  next_jump_ = steps_ * TUNE(JUMPG, 1.5);
  const auto found = splitting_.round();
  if (!found) return false;
  incumbent_ = std::min(incumbent_, found->value);
  const double error = residual_norm_ * (dual_norm_ + (penalty_ * primal_norm_));
  TRACE("round %ld found %.8f value %.8f error %.2e dist %.2e\n", steps_, found->value, splitting_.value(), error, (found->matrix - projected_).norm());
  if (found->value > splitting_.value() + (TUNE(JUMPE, 0.1) * error)) return false;
  if ((found->matrix - projected_).norm() < TUNE(JUMPD, 0.01) * primal_norm_) return false;
  state_ += found->matrix - projected_;
  return true;
}

}  // namespace planted

#include "sos/weights.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace planted {
namespace {

constexpr int no_group = -1;
constexpr int ball_group = -2;

double size_of(const Constraint& constraint) {
  double squares = 0;
  for (const Polynomial& entry : constraint.entries) {
    for (const Term& term : entry.terms()) squares += std::pow(term.coefficient.get_d(), 2);
  }
  return std::sqrt(squares / constraint.side());
}

}  // namespace

BasisWeights::BasisWeights(const WorkingModel& model, int degree)
    : half_degree_(degree / 2),
      groups_(model.variable_count(), no_group),
      squares_(groups_.size()) {
  // Among spins the constant stands for every square, and its row holds the objective's moments.
  if (half_degree_ > 1 &&
      std::ranges::count(model.frame.domains, Domain::spin) == model.variable_count()) {
    constant_square_ = std::max(1.0, std::pow(model.variable_count() / 4.0, 2));
  }
  for (int number = 0; const Condition& sphere : model.equalities)
    join(sphere.constraint.entries.front(), number++);
  for (const Condition& condition : model.inequalities) {
    const Polynomial& first = condition.constraint.entries.front();
    const bool is_ball =
        condition.constraint.side() == 1 && coefficient_of(first) > 0 && join(first, ball_group);
    is_ball_.push_back(is_ball);
    balls_ += is_ball ? 1 : 0;
    sizes_.push_back(is_ball ? coefficient_of(first).get_d() : size_of(condition.constraint));
  }
}

/// If the polynomial is a constant less squares, whose variables are in no other group. A far
/// larger ellipsoid than the frame suggests would undo the frame.
bool BasisWeights::join(const Polynomial& ellipsoid, int group) {
  const Monomial& first = ellipsoid.terms().front().monomial;
  const mpq_class& constant = ellipsoid.terms().front().coefficient;
  const auto axes = std::span(ellipsoid.terms()).subspan(1);
  const auto is_axis = [&](const Term& term) {
    const Monomial& square = term.monomial;
    return square.size() == 2 && square[0] == square[1] && sgn(term.coefficient) != sgn(constant) &&
           100 * abs(term.coefficient) >= abs(constant) &&
           (groups_[square[0]] == no_group || groups_[square[0]] == group);
  };
  if (!first.empty() || axes.empty() || !std::ranges::all_of(axes, is_axis)) return false;
  for (const Term& axis : axes) {
    groups_[axis.monomial[0]] = group;
    squares_[axis.monomial[0]] += mpq_class(-axis.coefficient / constant).get_d();
  }
  return true;
}

double BasisWeights::of(int inequality, const Monomial& monomial) const {
  // The coefficient of the monomial's square in the powers of the forms r.
  double square = 1 / sizes_[inequality];
  // The form of many balls is large, and would let the top degree outweigh the rest.
  const double shrink = std::sqrt(balls_);
  for (auto at = monomial.begin(); at != monomial.end(); ++at) {
    if (groups_[*at] == no_group) continue;
    const auto in_group = std::count_if(monomial.begin(), at + 1,
                                        [&](int other) { return groups_[other] == groups_[*at]; });
    square *= squares_[*at] * static_cast<double>(in_group) /
              static_cast<double>(std::count(monomial.begin(), at + 1, *at));
    if (groups_[*at] == ball_group) square /= shrink;
  }
  if (monomial.empty() && inequality == 0) square *= constant_square_;
  if (!is_ball_[inequality]) return std::sqrt(square);
  // These shares make the sum of t^k + (balls / shrink - t) share_k t^k free of t = r / shrink.
  double share = 1;
  for (auto degree = std::ssize(monomial) + 1; degree < half_degree_; ++degree)
    share = 1 + (balls_ / shrink * share);
  return std::sqrt(square * share / shrink);
}

}  // namespace planted

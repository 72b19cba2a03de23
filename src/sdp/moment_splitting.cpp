#include "sdp/moment_splitting.hpp"

namespace planted {

std::optional<Dual> trace_dual(const Program& program, const LeastSquares& fitter) {
  const Vector identity = program.blocks.identity();
  Dual dual = fitter.balance(Vector::Zero(program.cost.size()), identity);
  if (!((dual.gram - identity).lpNorm<Eigen::Infinity>() < 1e-6)) return {};
  return dual;
}

MomentSplitting::MomentSplitting(const Program& program, const LeastSquares& fitter,
                                 std::optional<double> trace, Rounder rounder)
    : program_(program),
      fitter_(fitter),
      trace_(trace),
      rounder_(std::move(rounder)),
      cone_(program.blocks, trace) {}

std::pair<Vector, Vector> MomentSplitting::start() {
  y_ = Vector::Zero(program_.cost.size());
  fitter_.solve(y_, program_.right);
  multipliers_ = Vector::Zero(program_.right.size());
  const Vector gradient = program_.minimises_norm()
                              ? Vector(program_.norm.transpose() * (program_.norm * y_))
                              : program_.cost;
  return {program_.cells * y_,
          fitter_.balance(gradient, Vector::Zero(program_.blocks.size())).gram};
}

void MomentSplitting::project(const Vector& state, Vector& projected, bool exactly) {
  cone_.project(state, projected, exactly);
}

void MomentSplitting::fit(Vector& matrix, double penalty) {
  if (program_.minimises_norm() && penalty != penalty_) norm_fitter_.emplace(program_, 1 / penalty);
  penalty_ = penalty;
  const LeastSquares& fitter = norm_fitter_ ? *norm_fitter_ : fitter_;
  const Eigen::SparseVector<double> held = fitter.damping().cwiseProduct(y_);
  multiply(fitter.adjoint(), matrix, y_);
  y_ += held;
  y_ -= program_.cost * (1 / penalty);
  multipliers_ =
      -penalty *
      fitter.solve(y_, program_.right + fitter.softness().cwiseProduct(multipliers_) / penalty);
  multiply(program_.cells, y_, matrix);
}

double MomentSplitting::value() const {
  return program_.minimises_norm() ? (program_.norm * y_).squaredNorm() / 2 : program_.cost.dot(y_);
}

double MomentSplitting::bound(const Vector& dual) const {
  const double least = program_.blocks.least_eigenvalue(dual);
  // Without a constant trace this is an estimate, which takes the present trace for the optimum's.
  const double loss =
      trace_ ? *trace_ * least : program_.blocks.trace(program_.cells * y_) * std::min(least, 0.0);
  return program_.right.dot(multipliers_) - (program_.minimises_norm() ? value() : 0) + loss;
}

std::optional<Rounded> MomentSplitting::round() {
  const auto point = rounder_ && !program_.minimises_norm() ? rounder_(y_) : std::nullopt;
  if (!point) return {};
  incumbent_ = *point;
  return Rounded{program_.cells * incumbent_, program_.cost.dot(incumbent_)};
}

bool MomentSplitting::adopts_incumbent(const Vector& dual, double target) {
  const double trace = trace_ ? *trace_ : program_.blocks.trace(program_.cells * incumbent_);
  const double room = (program_.right.dot(multipliers_) - target) / trace;
  if ((!trace_ && room < 0) || !program_.blocks.is_above(dual, -room)) return false;
  y_ = incumbent_;
  return true;
}

}  // namespace planted

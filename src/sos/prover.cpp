#include "sos/prover.hpp"

#include <algorithm>
#include <cmath>

#include "sos/faces.hpp"

namespace planted {
namespace {

// A margin program's value within this of zero means that every Gram matrix may be singular.
constexpr double zero_margin = 1e-6;
constexpr int most_faces = 24;

/// A dual of the cost whose least eigenvalue is about as large as can be.
struct Margin {
  double value;  ///< For the cost scaled to entries of at most 1.
  Dual dual;     ///< Without a multiplier for the constant's moment.
  Vector y;
  double work;
  std::vector<Face> faces;  ///< If the value is near zero.
};

/// Even a stopped job needs one for its bound, and gets a little overtime for it.
std::optional<Margin> find_margin(const NumericForm& form, const Vector& cost, Workshop& workshop,
                                  bool after_stop) {
  const double size = std::max(cost.lpNorm<Eigen::Infinity>(), std::numeric_limits<double>::min());
  const Program program = form.margin_program(cost / size);
  const Accuracy accuracy{.tolerance = 1e-6, .floor = 0.1, .positive_suffices = true};
  Monitor overtime({.time_limit = 1 + (workshop.monitor.seconds() / 10)});
  const Solution found =
      Solver(program, after_stop ? overtime : workshop.monitor, workshop.effort).solve(accuracy);
  if (found.y.size() == 0 || !found.y.allFinite()) return {};
  const Index last = program.right.size() - 1;
  const Vector gram = found.dual.gram + found.dual.multipliers[last] * program.blocks.identity();
  Margin margin{found.value,
                {size * gram.head(gram.size() - 1), size * found.dual.multipliers},
                found.y.head(cost.size()),
                interior_point_work(program),
                {}};
  margin.dual.multipliers[last] = 0;
  if (std::abs(found.value) < zero_margin && !after_stop)
    margin.faces = guess_faces(form.relaxation(), program.blocks, program.cells * found.y);
  return margin;
}

Dual mix(const Dual& first, double first_share, const Dual& second, double second_share) {
  return {first_share * first.gram + second_share * second.gram,
          first_share * first.multipliers + second_share * second.multipliers};
}

/// The nearest dual on the way to the anchor whose Gram matrix is above the level.
std::optional<Dual> towards(const Dual& dual, const Dual& anchor, const Blocks& blocks,
                            double level) {
  const Vector lowering = level * blocks.identity();
  const Vector low = dual.gram - lowering;
  const Vector high = anchor.gram - lowering;
  double ratio = 0;
  for (Index block = 0; block < blocks.count(); ++block) {
    const auto least =
        least_relative_eigenvalue(blocks.matrix(low, block), blocks.matrix(high, block));
    if (!least) return {};
    ratio = std::max(ratio, -*least);
  }
  return mix(dual, 1 / (1 + ratio), anchor, ratio / (1 + ratio));
}

/// Tries the usual margin, and then larger ones, on the dual that `above(level)` gives.
template <class Above>
std::optional<Identity> round_with_margin(const NumericForm& form, const Polynomial& target,
                                          bool bound_is_free, double usual, const Above& above) {
  for (const double margin : {usual, 30 * usual, 1e3 * usual, 1e5 * usual}) {
    const std::optional<Dual> dual = above(2 * margin);
    if (!dual) break;
    if (auto identity = round_factors(form, target, bound_is_free, *dual, margin)) return identity;
  }
  return {};
}

/// Shortened a little, so that it stays within length 1 in exact arithmetic.
std::vector<Rational> exact_direction(Solution& solution) {
  constexpr double shortening = 1 - 1e-12;
  solution.dual = mix(solution.dual, shortening, solution.dual, 0);
  solution.direction *= shortening;
  std::vector<Rational> direction;
  for (const double part : solution.direction) direction.emplace_back(Fraction{part});
  return direction;
}

/// One relaxation's solve, and the proofs made from it.
class BoundSolve {
 public:
  BoundSolve(const NumericForm& form, Workshop& workshop)
      : form_(form),
        workshop_(workshop),
        program_(form.bound_program()),
        solver_(program_, workshop.monitor, workshop.effort,
                [&form, &workshop](const Vector& y) { return workshop.round(form, y); }) {}

  BoundProof run() {
    BoundProof proof{.work = interior_point_work(program_)};
    Accuracy accuracy = workshop_.accuracy;
    for (int round = 0; round < 3; ++round) {
      workshop_.monitor.begin_stage("solving");
      Solution solution = solver_.solve(accuracy);
      proof.ending = solution.ending;
      if (solution.ending == SolverEnding::infeasible ||
          solution.ending == SolverEnding::unbounded || !solution.y.allFinite())
        break;
      proof.estimate = solution.value;
      proof.direction = solution.direction;
      proof.largest_moment = solution.y.lpNorm<Eigen::Infinity>();
      workshop_.monitor.begin_stage("proving");
      workshop_.on_moments(form_, solution.y);
      certify(solution, proof);
      const double excess =
          (solution.value - proof.bound) / workshop_.accuracy.allowed(solution.value);
      if (excess <= 2 || !proof.certificate || !solver_.can_improve()) break;
      accuracy.tolerance /= std::min(2 * excess, 1e3);
    }
    return proof;
  }

  [[nodiscard]] std::vector<Face> faces() const {
    return margin_ ? margin_->faces : std::vector<Face>();
  }

 private:
  void certify(Solution& solution, BoundProof& proof) {
    const WorkingModel& model = form_.relaxation().model();
    Polynomial target = model.objective.front();
    std::vector<Rational> direction;
    if (program_.minimises_norm()) {
      direction = exact_direction(solution);
      target = combination(model.objective, direction);
      margin_.reset();
    }
    auto identity = round(target, solution);
    if (!identity || !(identity->bound.get_d() > proof.bound)) return;
    proof.bound = identity->bound.get_d();
    proof.certificate = certificate_of(form_.relaxation(), std::move(*identity), true,
                                       1e-3 * workshop_.accuracy.allowed(proof.bound));
    proof.certificate->direction = std::move(direction);
  }

  std::optional<Identity> round(const Polynomial& target, const Solution& solution) {
    const Dual& dual = solution.dual;
    const double usual = usual_margin(program_.blocks, dual.gram);
    if (const auto& shift = solver_.trace_dual()) {
      const double least = program_.blocks.least_eigenvalue(dual.gram);
      return round_with_margin(form_, target, true, usual,
                               [&](double level) { return mix(dual, 1, *shift, level - least); });
    }
    const bool is_close = solution.ending == SolverEnding::solved;
    if (auto identity = is_close ? round_factors(form_, target, true, dual, usual) : std::nullopt)
      return identity;
    if (!margin_) find_anchor(target, solution.value);
    if (!margin_) return {};
    return round_with_margin(form_, target, true, usual, [&](double level) {
      return towards(dual, margin_->dual, program_.blocks, level);
    });
  }

  /// A bound far too low leaves room for a Gram matrix that is well inside the cone.
  void find_anchor(const Polynomial& target, double value) {
    const Vector one = form_.cost_of(1);
    const Vector cost = form_.cost_of(target);
    const double constant = cost.dot(one);
    const double low = value - std::abs(value - constant) - (cost - constant * one).lpNorm<1>() - 1;
    const bool stopped = workshop_.monitor.should_stop();
    margin_ = find_margin(form_, cost - low * one, workshop_, stopped);
    if (!stopped && workshop_.monitor.should_stop())
      margin_ = find_margin(form_, cost - low * one, workshop_, true);
    if (margin_) margin_->dual.multipliers.tail<1>()[0] = low;
  }

  const NumericForm& form_;
  Workshop& workshop_;
  Program program_;
  Solver solver_;
  std::optional<Margin> margin_;
};

/// A slow solve counts as several faces.
int face_cost(double work) {
  return static_cast<int>(std::min(1 + (work / 0.2), 1.0 * most_faces));
}

BoundProof bound_on_faces(Relaxation relaxation, Workshop& workshop, int& faces_left) {
  const bool is_possible = prepare_for_bound(relaxation);
  workshop.on_relaxation(relaxation);
  if (!is_possible) return {.ruled_out = true};
  const NumericForm form(relaxation, workshop.monitor);
  if (!form.reaches_objective()) return {.ruled_out = true};
  BoundSolve solve(form, workshop);
  BoundProof proof = solve.run();
  if (relaxation.model().goal() == Goal::minimize_norm) return proof;
  for (const Face& face : solve.faces()) {
    if (*proof.estimate - proof.bound <= 2 * workshop.accuracy.allowed(*proof.estimate)) break;
    faces_left -= face_cost(proof.work);
    if (faces_left < 0 || workshop.monitor.should_stop()) break;
    Relaxation smaller = relaxation;
    smaller.restrict(face);
    BoundProof inner;
    try {
      inner = bound_on_faces(std::move(smaller), workshop, faces_left);
    } catch (const Cancelled&) {
      break;
    }
    if (!inner.certificate || inner.bound <= proof.bound) continue;
    // The smaller program is solved more accurately, but a wrong face gives a much lower value.
    if (*proof.estimate - inner.bound <= 1e-2 * (1 + std::abs(*proof.estimate))) return inner;
    proof.certificate = std::move(inner.certificate);
    proof.bound = inner.bound;
  }
  return proof;
}

std::optional<SosCertificate> identity_on_faces(Relaxation relaxation, const Polynomial& target,
                                                const std::optional<mpq_class>& bound,
                                                Workshop& workshop, int& faces_left) {
  const bool is_possible = drop_forced_zeros(relaxation, target, {});
  workshop.on_relaxation(relaxation);
  if (!is_possible) return {};
  const NumericForm form(relaxation, workshop.monitor);
  if (!form.span().contains(target)) return {};
  const auto margin = find_margin(form, form.cost_of(target), workshop, false);
  if (!margin) return {};
  if (margin->value < -zero_margin) {
    const double mass = form.cost_of(1).dot(margin->y);
    if (mass > zero_margin && !workshop.monitor.should_stop())
      workshop.on_moments(form, margin->y / mass);
    return {};
  }
  auto identity = round_to_fractions(form, target, margin->dual);
  if (!identity) {
    identity =
        round_with_margin(form, target, false, usual_margin(form.blocks(), margin->dual.gram),
                          [&](double /*level*/) { return margin->dual; });
  }
  if (identity) {
    identity->bound = bound.value_or(0);
    return certificate_of(relaxation, std::move(*identity), bound.has_value());
  }
  for (const Face& face : margin->faces) {
    faces_left -= face_cost(margin->work);
    if (faces_left < 0 || workshop.monitor.should_stop()) break;
    Relaxation smaller = relaxation;
    smaller.restrict(face);
    if (auto certificate =
            identity_on_faces(std::move(smaller), target, bound, workshop, faces_left))
      return certificate;
  }
  return {};
}

}  // namespace

bool prepare_for_bound(Relaxation& relaxation) {
  const WorkingModel& model = relaxation.model();
  // Every moment in a norm counts, even one that no proof can use.
  return model.goal() == Goal::minimize_norm ||
         drop_forced_zeros(relaxation, sum(model.objective), {1});
}

BoundProof prove_bound(Relaxation relaxation, Workshop& workshop) {
  int faces_left = most_faces;
  return bound_on_faces(std::move(relaxation), workshop, faces_left);
}

std::optional<SosCertificate> prove_exactly(Relaxation relaxation, const mpq_class& bound,
                                            Workshop& workshop) {
  const Polynomial target = relaxation.model().objective.front() - polynomial_of(bound);
  int faces_left = most_faces;
  workshop.monitor.begin_stage("proving");
  return identity_on_faces(std::move(relaxation), target, bound, workshop, faces_left);
}

std::optional<SosCertificate> refute(Relaxation relaxation, Workshop& workshop) {
  int faces_left = most_faces;
  workshop.monitor.begin_stage("refuting");
  return identity_on_faces(std::move(relaxation), -1, {}, workshop, faces_left);
}

}  // namespace planted

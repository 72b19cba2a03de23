#include "sdp/sparse_newton.hpp"

#include <Eigen/Cholesky>
#include <Eigen/SparseCholesky>

#include "core/parallel.hpp"

// Mehrotra's predictor and corrector, on the direction of Helmberg, Kojima and Monteiro.
namespace planted {
namespace {

using Columns = Eigen::SparseMatrix<double>;

constexpr Index least_blocks = 16;
constexpr Index most_equalities = 32;
constexpr Index most_newton_steps = 100;
constexpr double usual_steps = 25;

struct Iterate {
  Vector y;
  Vector multipliers;
  Vector slack;  ///< cells y, once feasible.
  Vector gram;
};

class Newton {
 public:
  explicit Newton(const Program& program)
      : program_(program),
        blocks_(program.blocks),
        identity_(blocks_.identity()),
        order_(identity_.sum()),
        at_{Vector::Zero(program.cost.size()), Vector::Zero(program.right.size()), 10 * identity_,
            10 * (1 + program.cost.tail(program.cost.size() - 1).lpNorm<Eigen::Infinity>()) *
                identity_},
        grams_(blocks_.count()),
        inverses_(blocks_.count()) {}

  [[nodiscard]] const Iterate& at() const { return at_; }

  /// The worst of the relative residuals and gap.
  double measure() {
    slack_residual_ = program_.cells * at_.y - at_.slack;
    equality_residual_ = program_.right - program_.equalities * at_.y;
    cost_residual_ = program_.cost - program_.cells.transpose() * at_.gram -
                     program_.equalities.transpose() * at_.multipliers;
    return Eigen::Array3d(
               (slack_residual_.norm() + equality_residual_.norm()) / (1 + at_.slack.norm()),
               cost_residual_.norm() / (1 + program_.cost.norm()),
               at_.gram.dot(at_.slack) / (1 + std::abs(program_.cost.dot(at_.y))))
        .maxCoeff<Eigen::PropagateNaN>();
  }

  /// After measure().
  void step() {
    factor();
    const double gap = at_.gram.dot(at_.slack);
    const Iterate guess = direction(-at_.gram);
    const Eigen::Array2d first = reach(guess);
    const double shrink =
        (at_.gram + first[1] * guess.gram).dot(at_.slack + first[0] * guess.slack) / gap;
    const double aim =
        std::clamp(std::pow(shrink, 1 + (2 * first.minCoeff())), 1e-3, 1.0) * gap / order_;
    const Iterate change = direction(by_block([&](Index block) -> Matrix {
      const Matrix both = blocks_.matrix(guess.gram, block) * blocks_.matrix(guess.slack, block);
      return aim * inverses_[block] - grams_[block] - both * inverses_[block];
    }));
    const Eigen::Array2d lengths = reach(change);
    at_.y += lengths[0] * change.y;
    at_.slack += lengths[0] * change.slack;
    at_.gram += lengths[1] * change.gram;
    at_.multipliers += lengths[1] * change.multipliers;
  }

 private:
  /// Packs the symmetric part of each block's matrix.
  template <class Make>
  [[nodiscard]] Vector by_block(const Make& make) const {
    Vector packed(blocks_.size());
    parallel_for(blocks_.count(), [&](Index block) {
      const Matrix matrix = make(block);
      blocks_.part(packed, block) = pack((matrix + matrix.transpose()) / 2);
    });
    return packed;
  }

  /// Finds the map D -> sym(gram D slack^-1) on packed matrices, and factors its Schur complement.
  void factor() {
    std::vector<Matrix> maps(blocks_.count());
    parallel_for(blocks_.count(), [&](Index block) {
      const Index side = blocks_.side(block);
      const Matrix& gram = grams_[block] = blocks_.matrix(at_.gram, block);
      const Matrix& inverse = inverses_[block] =
          blocks_.matrix(at_.slack, block).llt().solve(Matrix::Identity(side, side));
      Matrix& map = maps[block] = Matrix(packed_size(side), packed_size(side));
      for_each_cell(side, [&](Index i, Index j, Index first) {
        for_each_cell(side, [&](Index k, Index l, Index second) {
          map(second, first) = ((gram(i, k) * inverse(j, l)) + (gram(i, l) * inverse(j, k)) +
                                (gram(j, k) * inverse(i, l)) + (gram(j, l) * inverse(i, k))) *
                               packed_weight(i, j) * packed_weight(k, l) / 4;
        });
      });
    });
    scaling_.resize(blocks_.size(), blocks_.size());
    for (Index block = 0; block < blocks_.count(); ++block) {
      const Index start = blocks_.start(block);
      for (Index row = 0; row < maps[block].rows(); ++row) {
        scaling_.startVec(start + row);
        for (Index column = 0; column < maps[block].cols(); ++column)
          scaling_.insertBack(start + row, start + column) = maps[block](column, row);
      }
    }
    scaling_.finalize();
    schur_ = Sparse(program_.cells.transpose()) * Sparse(scaling_ * program_.cells);
    if (responses_.size() == 0) solver_.setShift(0, 1 + 1e-15).analyzePattern(schur_);
    solver_.factorize(schur_);
    responses_ = solver_.solve(Matrix(program_.equalities.transpose()));
    equality_solver_.compute(program_.equalities * responses_);
  }

  /// The step that clears the residuals, and whose Gram part is `aim` if its slack part is zero.
  [[nodiscard]] Iterate direction(const Vector& aim) const {
    Iterate change{Vector::Zero(at_.y.size()), Vector::Zero(at_.multipliers.size()),
                   slack_residual_, aim - scaling_ * slack_residual_};
    // The system grows ill-conditioned, so the solution is refined.
    for (int pass = 0; pass < 3; ++pass) {
      Vector y = solver_.solve(Vector(program_.cells.transpose() * change.gram +
                                      program_.equalities.transpose() * change.multipliers -
                                      cost_residual_));
      const Vector multipliers =
          equality_solver_.solve(equality_residual_ - program_.equalities * (change.y + y));
      y += responses_ * multipliers;
      const Vector slack = program_.cells * y;
      change = {change.y + y, change.multipliers + multipliers, change.slack + slack,
                change.gram - scaling_ * slack};
    }
    return change;
  }

  /// How far the slack and the Gram matrix can go and stay well inside the cone.
  [[nodiscard]] Eigen::Array2d reach(const Iterate& change) const {
    constexpr double share_of_the_way = 0.95;
    Eigen::Array2Xd least(2, blocks_.count());
    parallel_for(blocks_.count(), [&](Index block) {
      for (int side = 0; const auto part : {&Iterate::slack, &Iterate::gram}) {
        least(side++, block) = least_relative_eigenvalue(blocks_.matrix(change.*part, block),
                                                         blocks_.matrix(at_.*part, block))
                                   .value_or(-INFINITY);
      }
    });
    return (-least.rowwise().minCoeff() / share_of_the_way).max(1).inverse();
  }

  const Program& program_;
  const Blocks& blocks_;
  Vector identity_;
  double order_;
  Iterate at_;
  Vector slack_residual_;
  Vector equality_residual_;
  Vector cost_residual_;
  std::vector<Matrix> grams_;
  std::vector<Matrix> inverses_;
  Sparse scaling_;
  Columns schur_;
  Eigen::SimplicialLDLT<Columns> solver_;
  Matrix responses_;
  Eigen::LDLT<Matrix> equality_solver_;
};

}  // namespace

double sparse_newton_work(const Program& program) {
  if (program.blocks.count() < least_blocks || program.right.size() > most_equalities ||
      program.minimises_norm())
    return INFINITY;
  const Vector appearances =
      program.cells.cwiseAbs().transpose() * Vector::Ones(program.cells.rows());
  if (appearances.minCoeff() == 0) return INFINITY;
  double step = 0;
  for (Index block = 0; block < program.blocks.count(); ++block) {
    const auto entries = static_cast<double>(
        program.cells
            .middleRows(program.blocks.start(block), packed_size(program.blocks.side(block)))
            .nonZeros());
    step += 2e-5 + (entries * entries * (3e-8 + (5e-11 * entries)));
  }
  return usual_steps * step;
}

InteriorPoint solve_by_sparse_newton(const Program& program, double tolerance, Monitor& monitor) {
  constexpr Index patience = 8;
  constexpr double diverged = 1e13;
  Newton newton(program);
  InteriorPoint best{SolverEnding::stalled, newton.at().y, newton.at().gram};
  double least_error = INFINITY;
  for (Index idle = 0; best.steps < most_newton_steps && idle < patience; ++best.steps) {
    const double error = newton.measure();
    if (std::isnan(error)) break;
    if (newton.at().slack.norm() > diverged)
      return {SolverEnding::unbounded, best.x, best.gram, best.steps};
    if (newton.at().gram.norm() > diverged)
      return {SolverEnding::infeasible, best.x, best.gram, best.steps};
    idle = error < least_error || least_error > 1e-3 ? 0 : idle + 1;
    if (error < least_error) {
      least_error = error;
      best = {SolverEnding::stalled, newton.at().y, newton.at().gram, best.steps};
    }
    if (error <= tolerance) break;
    monitor.advance(1 / usual_steps);
    if (monitor.should_stop()) return {SolverEnding::stopped, best.x, best.gram, best.steps};
    newton.step();
  }
  if (least_error <= 1e3 * tolerance) best.ending = SolverEnding::solved;
  return best;
}

}  // namespace planted

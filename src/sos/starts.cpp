#include "sos/starts.hpp"

#include <algorithm>

#include "planted/tensor.hpp"

namespace planted {
namespace {

constexpr Index most_atom_basis = 300;
constexpr Index most_atoms = 64;

Monomial single(int variable) { return {static_cast<char16_t>(variable)}; }

Vector normals(RandomKey key, Index count) {
  Eigen::VectorXf drawn(count);
  fill_normal(key, 0, {drawn.data(), static_cast<std::size_t>(count)});
  return drawn.cast<double>();
}

/// The moments of basis[i] basis[j] shift.
std::optional<Matrix> shifted_moments(const WorkingModel& model, const std::vector<Monomial>& basis,
                                      const Monomial& shift, const MomentOf& moment_of) {
  Matrix matrix(basis.size(), basis.size());
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index column = 0; column <= row; ++column) {
      const auto moment = moment_of(model.ring.multiply(times(basis[row], basis[column]), shift));
      if (!moment) return {};
      matrix(row, column) = matrix(column, row) = *moment;
    }
  }
  return matrix;
}

std::optional<std::vector<Vector>> atoms_from(const WorkingModel& model,
                                              const std::vector<Monomial>& basis,
                                              const MomentOf& moment_of, RandomKey key) {
  const auto moments = shifted_moments(model, basis, {}, moment_of);
  if (!moments) return {};
  const auto [values, vectors] = eigenpairs(*moments);
  const double noise = std::max(1e-5 * values[0], -1.5 * values[values.size() - 1]);
  const Index rank = std::min(most_atoms, (values.array() > noise).count());
  const Matrix whitening =
      vectors.leftCols(rank) * values.head(rank).cwiseSqrt().cwiseInverse().asDiagonal();
  const Vector shares = normals(key, model.variable_count());
  std::vector<Matrix> multiplications;
  Matrix mixture = Matrix::Zero(rank, rank);
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    const auto shifted = shifted_moments(model, basis, single(variable), moment_of);
    if (!shifted) return {};
    mixture += shares[variable] * multiplications.emplace_back(
                                      inner_products(whitening, product(*shifted, whitening)));
  }
  const Matrix axes = eigenpairs(mixture).vectors;
  std::vector<Vector> atoms(rank, Vector(model.variable_count()));
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    const Matrix turned = product(multiplications[variable], axes);
    for (Index atom = 0; atom < rank; ++atom)
      atoms[atom][variable] = axes.col(atom).dot(turned.col(atom));
  }
  return atoms;
}

}  // namespace

GaussianStarts::GaussianStarts(const WorkingModel& model, const Cliques& cliques,
                               const MomentOf& moment_of)
    : mean_(model.variable_count()) {
  for (int variable = 0; variable < mean_.size(); ++variable)
    mean_[variable] = moment_of(single(variable)).value_or(0);
  std::vector<bool> drawn(mean_.size());
  for (std::vector<int> variables : cliques) {
    const auto fresh = std::ranges::stable_partition(
        variables, [&](int variable) { return static_cast<bool>(drawn[variable]); });
    Matrix covariance(variables.size(), variables.size());
    for (Index row = 0; row < covariance.rows(); ++row) {
      drawn[variables[row]] = true;
      for (Index column = 0; column <= row; ++column) {
        const auto moment =
            moment_of(model.ring.multiply(single(variables[row]), single(variables[column])));
        const double unknown = row == column ? 1 : 0;
        covariance(row, column) =
            moment ? *moment - (mean_[variables[row]] * mean_[variables[column]]) : unknown;
      }
    }
    greatest_variance_ = std::max(greatest_variance_, covariance.diagonal().maxCoeff());
    // An unfinished solve leaves negative variances.
    const auto [values, vectors] = eigenpairs(covariance);
    const Matrix root =
        vectors * values.cwiseMax(1e-9 * (1 + std::abs(values[0]))).cwiseSqrt().asDiagonal();
    const Index known = fresh.begin() - variables.begin();
    parts_.push_back({std::move(variables), known,
                      cholesky(outer_products(root, root))
                          .value_or(Matrix::Identity(root.rows(), root.rows()))});
  }
}

Vector GaussianStarts::deviation(RandomKey key) const {
  Vector deviation = normals(key, mean_.size());
  for (const auto& [variables, known, factor] : parts_) {
    Vector causes = deviation(variables);
    causes.head(known) = factor.topLeftCorner(known, known)
                             .triangularView<Eigen::Lower>()
                             .solve(Vector(causes.head(known)));
    deviation(variables) = factor * causes;
  }
  return deviation;
}

std::vector<Vector> atoms_of(const WorkingModel& model, int degree, const MomentOf& moment_of,
                             RandomKey key) {
  const std::vector<int> all = one_clique(model).front();
  for (int half = (degree / 2) - 1; half > 0; --half) {
    if (monomial_count(model, all, half) > most_atom_basis) continue;
    if (auto atoms = atoms_from(model, monomials_up_to(model, all, half), moment_of, key))
      return *atoms;
  }
  return {};
}

}  // namespace planted

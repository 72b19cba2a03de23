#include "sos/setting.hpp"

#include <cmath>

#include "core/require.hpp"

namespace planted {
namespace {

// Sides of the moment matrix.
constexpr double always_dense_side = 60;
constexpr double small_dense_side = 350;

Plan plan_for(const WorkingModel& model, const SosOptions& options) {
  const int least = model.least_degree();
  require(options.degree == 0 || options.degree >= least,
          "the degree is {}, but this problem needs at least {}", options.degree, least);
  Plan dense{std::max(options.degree, least), one_clique(model)};
  const auto side = [&](const std::vector<int>& clique) {
    return monomial_count(model, clique, dense.degree / 2);
  };
  const double dense_side = side(dense.cliques.front());
  const bool automatic = options.sparsity == Sparsity::automatic;
  if (options.sparsity == Sparsity::dense || (automatic && dense_side <= always_dense_side))
    return dense;
  const Plan sparse{dense.degree, sparse_cliques(model)};
  double cells = 0;
  for (const auto& clique : sparse.cliques) cells += std::pow(side(clique), 2);
  return automatic && 8 * cells > std::pow(dense_side, 2) ? dense : sparse;
}

}  // namespace

Setting::Setting(const Problem& problem, Frame frame, const SosOptions& options, bool multiplies)
    : model(problem, std::move(frame), multiplies ? options.degree : 0),
      symmetry(model),
      plan(plan_for(model, options)) {}

bool Setting::dense_is_small(int degree) const {
  return monomial_count(model, one_clique(model).front(), std::max(degree, plan.degree) / 2) <=
         small_dense_side;
}

void validate(const Problem& problem, const SosOptions& options) {
  validate(problem);
  require(options.degree >= 0 && options.degree % 2 == 0 && options.degree <= most_degree,
          "the degree is {}; it must be even, from 2 to {}", options.degree, most_degree);
  require(options.tolerance >= 1e-12 && options.tolerance <= 0.1,
          "the tolerance is {}; it must be from 1e-12 to 0.1", options.tolerance);
}

}  // namespace planted

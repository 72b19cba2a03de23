#include "spike/problem.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/counting.hpp"
#include "core/require.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

double largest_weight(const std::vector<double>& weights) {
  return *std::ranges::max_element(weights, {}, [](double weight) { return std::abs(weight); });
}

}  // namespace

SpikeProblem SpikeProblem::sized_like(std::span<const Factor> modes) const {
  SpikeProblem sized = *this;
  for (int factor = 0; factor < factors(); ++factor)
    sized.k[factor] = std::ssize(factor_of(modes, factor).support);
  return sized;
}

double SpikeProblem::volume(const std::vector<Index>& counts) const {
  double cells = 1;
  for (int mode = 0; mode < order; ++mode) {
    cells *= static_cast<double>(counts[symmetric() ? 0 : mode]);
  }
  return cells;
}

double SpikeProblem::log_supports() const {
  double sum = 0;
  for (int factor = 0; factor < factors(); ++factor) sum += log_binomial(sizes[factor], k[factor]);
  return sum;
}

double SpikeProblem::log_candidates() const {
  Index free_signs = 0;
  for (int factor = 0; factor < factors(); ++factor)
    free_signs += nonnegative[factor] ? 0 : k[factor] - 1;
  return log_supports() + (static_cast<double>(free_signs) * std::numbers::ln2);
}

SpikeProblem make_problem(const Shape& shape, const std::vector<Index>& k, Model model) {
  check_shape(shape);
  require(model != Model::hypergraph, "the hypergraph model needs a hypergraph, not a dense array");
  require(!k.empty(), "k, the number of indices to keep per mode, is required");
  const bool cube = std::ranges::count(shape, shape[0]) == std::ssize(shape);
  const bool symmetric =
      model == Model::symmetric || (model == Model::automatic && cube && k.size() == 1);
  require(cube || !symmetric, "the symmetric model needs modes of one size, but the shape is {}",
          describe(shape));
  SpikeProblem problem{.order = static_cast<int>(shape.size()),
                       .sizes = symmetric ? Shape{shape[0]} : shape,
                       .k = {}};
  problem.k = counts_per_factor("k", k, "the size", problem.sizes);
  return problem;
}

std::vector<Index> counts_per_factor(std::string_view name, const std::vector<Index>& counts,
                                     std::string_view limit_name,
                                     const std::vector<Index>& limits) {
  const bool symmetric = limits.size() == 1;
  require(counts.size() == 1 || !symmetric, "{} has {} values, but the symmetric model takes one",
          name, counts.size());
  require(counts.size() == 1 || counts.size() == limits.size(),
          "{} has {} values, but the array has {} modes; give one value, or one per mode", name,
          counts.size(), limits.size());
  std::vector<Index> spread;
  for (std::size_t factor = 0; factor < limits.size(); ++factor) {
    const Index count = counts[counts.size() == 1 ? 0 : factor];
    spread.push_back(count == all_indices ? limits[factor] : count);
    require(spread.back() >= 1 && spread.back() <= limits[factor],
            "{} is {}{}; it must be between 1 and {}, {}", name, count,
            symmetric ? "" : fmt::format(" in mode {}", factor), limit_name, limits[factor]);
  }
  return spread;
}

void make_canonical(Spike& spike, const SpikeProblem& problem) {
  const bool signed_strength = problem.strength_has_sign();
  const int last_free = problem.last_signed_factor();
  for (int factor = 0; factor <= last_free; ++factor) {
    const bool takes_sign = !signed_strength && factor == last_free;
    if ((takes_sign ? spike.strength : largest_weight(spike.modes[factor].weights)) < 0) {
      negate(spike.modes[factor]);
      if (!signed_strength) spike.strength = -spike.strength;
    }
  }
}

void negate(Factor& factor) {
  // Subtracting from zero never gives -0.
  for (double& weight : factor.weights) weight = 0 - weight;
}

void keep_signs(std::vector<double>& weights) {
  for (double& weight : weights) weight = weight < 0 ? -1 : 1;
}

void drop_negative(std::vector<double>& weights) {
  for (double& weight : weights) weight = weight > 0 ? weight : 0;
}

void normalise(std::vector<double>& weights) {
  const auto squares = [&] {
    return std::transform_reduce(weights.begin(), weights.end(), weights.begin(), 0.0);
  };
  double sum = squares();
  if (sum < 1e-200 || sum > 1e200) {
    const double largest = std::abs(largest_weight(weights));
    for (double& weight : weights) weight = largest == 0 ? 1 : weight / largest;
    sum = squares();
  }
  const double length = std::sqrt(sum);
  for (double& weight : weights) weight /= length;
}

}  // namespace planted

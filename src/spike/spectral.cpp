#include "spike/spectral.hpp"

#include "core/eigenvector.hpp"
#include "spike/largest_entries.hpp"

namespace planted {

std::optional<std::vector<Factor>> spectral_start(const Table& table, const SpikeProblem& problem,
                                                  Monitor& monitor) {
  constexpr LanczosRule rough{.basis_size = 12, .most_restarts = 6, .tolerance = 0.02};
  std::vector<Factor> start(problem.factors(), {.support = {0}, .weights = {1}});
  for (int factor = 0; factor < problem.factors(); ++factor) {
    // The general model's climb first works out the longest factor from the others.
    if (!problem.symmetric() && factor == problem.longest_factor()) continue;
    const auto gram = [&](std::span<const double> vector) {
      return table.fibres(factor).multiply_gram(table.first_unfolding_row(), vector);
    };
    const auto leading = top_eigenvector({problem.sizes[factor], gram}, rough, monitor);
    if (!leading) return {};
    start[factor] = largest_entries(*leading, problem.k[factor]);
  }
  return start;
}

}  // namespace planted

#include "spike/variance_shares.hpp"

#include <algorithm>
#include <cmath>

#include "spike/overlap.hpp"
#include "tensor/strips.hpp"
#include "tensor/survey.hpp"

namespace planted {

double length_about(const Residual& array, double centre, double largest, Monitor& monitor) {
  const double unit = std::max(largest, 1e-300);
  return unit * std::sqrt(plain_survey(array, centre, unit, monitor).squares);
}

std::vector<double> variance_shares(const Residual& array, const Decomposition& fit,
                                    double length) {
  const int along = array.geometry().contiguous_mode();
  SmallMatrix inner_products;
  std::vector<double> target;
  for (const Spike& spike : fit.spikes) {
    const std::span<const Spike> so_far(fit.spikes.data(), &spike + 1);
    const Factor& columns = factor_of(spike.modes, along);
    // Per task: the products with each spike so far, and last with the array.
    SmallMatrix parts(most_block_tasks, std::vector<double>(so_far.size() + 1));
    for_each_block_row(array.geometry(), spike.modes, [&](Index task, Cell cell, double weight) {
      const auto sum_over_known = [&](const auto& term) {
        double sum = 0;
        for (std::size_t at = 0; at < columns.support.size(); ++at) {
          cell[along] = columns.support[at];
          const double entry = array.original(cell);
          if (!std::isnan(entry)) sum += columns.weights[at] * term(entry, cell[along]);
        }
        return weight * sum;
      };
      parts[task].back() += sum_over_known([&](double entry, Index) { return entry - fit.offset; });
      for (std::size_t number = 0; number < so_far.size(); ++number) {
        const std::vector<Factor>& modes = so_far[number].modes;
        const double row = weight_at(modes, cell, array.order(), along);
        if (row == 0) continue;
        parts[task][number] += row * sum_over_known([&](double, Index column) {
                                 return weight_at(factor_of(modes, along), column);
                               });
      }
    });
    std::vector<double>& sums = inner_products.emplace_back(so_far.size() + 1);
    for (const auto& part : parts) std::ranges::transform(sums, part, sums.begin(), std::plus());
    target.push_back(length > 0 ? sums.back() / length : 0);
    sums.pop_back();
  }
  std::vector<double> shares = gains_in_turn(inner_products, target);
  for (double& share : shares) share = std::min(share, 1.0);
  return shares;
}

}  // namespace planted

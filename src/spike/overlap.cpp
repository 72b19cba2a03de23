#include "spike/overlap.hpp"

#include <cmath>
#include <numeric>

namespace planted {

// LAPACK's factorisations either refuse a singular matrix or reorder its rows.
SmallMatrix orthogonalise(SmallMatrix inner_products) {
  constexpr double rounding = 1e-12;
  for (std::size_t row = 0; row < inner_products.size(); ++row) {
    std::vector<double>& entries = inner_products[row];
    entries.resize(row + 1);
    for (std::size_t column = 0; column <= row; ++column) {
      const std::vector<double>& above = inner_products[column];
      const double left =
          entries[column] - std::inner_product(entries.data(), &entries[column], above.data(), 0.0);
      if (column == row) {
        entries[row] = left > rounding * entries[row] ? std::sqrt(left) : 0;
      } else {
        entries[column] = above[column] > 0 ? left / above[column] : 0;
      }
    }
  }
  return inner_products;
}

std::vector<double> gains_in_turn(const SmallMatrix& inner_products, std::vector<double> target) {
  const SmallMatrix lower = orthogonalise(inner_products);
  for (std::size_t row = 0; row < lower.size(); ++row) {
    const double left =
        target[row] - std::inner_product(target.data(), &target[row], lower[row].data(), 0.0);
    target[row] = lower[row][row] > 0 ? left / lower[row][row] : 0;
  }
  for (double& gain : target) gain *= gain;
  return target;
}

}  // namespace planted

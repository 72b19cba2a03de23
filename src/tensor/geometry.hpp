#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "planted/spike.hpp"
#include "planted/tensor.hpp"

namespace planted {

inline constexpr int min_order = 2;
inline constexpr int max_order = 6;

/// One index per mode; places beyond the order are 0.
using Cell = std::array<Index, max_order>;

/// "200 x 100 x 50".
std::string describe(const Shape& shape);

/// Throws InputError unless the order is supported, no mode is empty and offsets cannot overflow.
void check_shape(const Shape& shape);

/// Where the cells of a dense array lie in memory.
class Geometry {
 public:
  Geometry(const Shape& shape, Layout layout);

  [[nodiscard]] int order() const { return static_cast<int>(shape_.size()); }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index cells() const { return cells_; }
  [[nodiscard]] Index stride(int mode) const { return strides_[mode]; }
  /// The mode at a place in memory order: 0 varies slowest.
  [[nodiscard]] int stored_mode(int place) const {
    return layout_ == Layout::c ? place : order() - 1 - place;
  }
  [[nodiscard]] int contiguous_mode() const { return stored_mode(order() - 1); }

  [[nodiscard]] Index offset(const Cell& cell) const {
    Index sum = 0;
    for (int mode = 0; mode < max_order; ++mode) sum += cell[mode] * strides_[mode];
    return sum;
  }
  [[nodiscard]] Cell cell(Index offset) const;
  /// Steps a cell on in memory order, keeping its indices in the last `inner_modes` of that order.
  void next_row(Cell& cell, int inner_modes = 1) const {
    for (int place = order() - 1 - inner_modes; place >= 0; --place) {
      const int mode = stored_mode(place);
      if (++cell[mode] < shape_[mode]) return;
      cell[mode] = 0;
    }
  }

 private:
  Shape shape_;
  Layout layout_;
  Cell strides_{};
  Index cells_ = 1;
};

/// The first cells of all the fibres along a mode, in C order.
Geometry fibre_starts(Shape shape, int along);

/// The factor that acts on a mode: a single factor serves every mode.
inline const Factor& factor_of(std::span<const Factor> factors, int mode) {
  return factors[factors.size() == 1 ? 0 : mode];
}

inline constexpr int no_mode = -1;

/// Calls visit(cell, product of weights) over the block that the factors' supports span. The index
/// in `skipped_mode` stays 0.
template <class Visit>
void for_each_cell(std::span<const Factor> factors, int order, int skipped_mode, Visit visit) {
  Cell cell{};
  const auto descend = [&](const auto& self, int mode, double weight) -> void {
    if (mode == skipped_mode) ++mode;
    if (mode == order) return visit(cell, weight);
    const Factor& factor = factor_of(factors, mode);
    for (std::size_t place = 0; place < factor.support.size(); ++place) {
      cell[mode] = factor.support[place];
      self(self, mode + 1, weight * factor.weights[place]);
    }
  };
  descend(descend, 0, 1.0);
}

/// The weight at an index; 0 outside the support.
double weight_at(const Factor& factor, Index index);

std::vector<double> weights_on(const Factor& factor, std::span<const Index> indices);

/// The product of the factors' weights at a cell.
double weight_at(std::span<const Factor> factors, const Cell& cell, int order,
                 int skipped_mode = no_mode);

double dot(const Factor& first, const Factor& second);

/// The product of the factors' inner products.
double alignment(std::span<const Factor> first, std::span<const Factor> second, int order,
                 int skipped_mode = no_mode);

/// 0, 1, ..., size - 1.
std::vector<Index> every_index(Index size);

}  // namespace planted

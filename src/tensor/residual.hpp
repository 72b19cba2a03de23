#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "planted/spike.hpp"
#include "tensor/entry_kernels.hpp"
#include "tensor/geometry.hpp"

namespace planted {

/// The user's array less what has been found in it, worked out on demand and never stored.
class Residual {
 public:
  explicit Residual(const TensorView& view);

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] int order() const { return geometry_.order(); }

  /// Deflation.
  void subtract(const Spike& spike);
  /// Zeroes the slices of these factors' supports.
  void erase(std::span<const Factor> factors);
  [[nodiscard]] bool erased(int mode, Index index) const { return erased_[mode][index]; }
  /// The indices of a mode that are not erased.
  [[nodiscard]] std::vector<Index> remaining(int mode) const;

  /// Finds the largest magnitude, which `largest` then gives. Throws InputError at an entry that
  /// is not finite.
  void measure(Monitor& monitor);
  [[nodiscard]] double largest() const { return largest_; }

  /// The entries at memory offsets [begin, end), in place if nothing was removed from them and
  /// otherwise in `scratch`.
  [[nodiscard]] Run read(Index begin, Index end, std::vector<double>& scratch) const;

  /// Starts fetching the first few cache lines of a range that will soon be read.
  void prefetch(Index begin, Index end) const;

  /// An entry of the user's array.
  [[nodiscard]] double original(const Cell& cell) const;

  /// Contracts every mode but `free_mode` with its factor, in double, and returns the entries at
  /// `indices`. No factor or index may be erased.
  [[nodiscard]] std::vector<double> contract(std::span<const Factor> factors, int free_mode,
                                             std::span<const Index> indices) const;

 private:
  [[nodiscard]] bool changed_row(const Cell& cell) const;
  [[nodiscard]] double row_weight(const Spike& spike, const Cell& cell) const;
  void change_row(const Cell& first, std::span<double> entries) const;
  [[noreturn]] void reject_first_bad_entry(Index from) const;

  std::variant<const float*, const double*> data_;
  Geometry geometry_;
  std::vector<Spike> subtracted_;
  std::vector<std::vector<bool>> erased_;
  std::vector<Index> erased_columns_;
  double largest_ = 0;
};

}  // namespace planted

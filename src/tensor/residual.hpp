#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "planted/spike.hpp"
#include "tensor/entry_kernels.hpp"
#include "tensor/geometry.hpp"

namespace planted {

/// An array less what has been found in it, worked out on demand and never stored. Only the
/// contraction cannot take NaN.
class Residual {
 public:
  explicit Residual(const TensorView& view, std::span<const Spike> subtracted = {});

  [[nodiscard]] const Geometry& geometry() const { return geometry_; }
  [[nodiscard]] int order() const { return geometry_.order(); }

  /// Deflation.
  void subtract(const Spike& spike);
  /// Makes every entry of this block NaN.
  void hide(std::span<const Factor> factors);
  /// Zeroes the slices of these factors' supports.
  void erase(std::span<const Factor> factors);
  [[nodiscard]] bool erased(int mode, Index index) const { return erased_[mode][index]; }
  /// The indices of a mode that are not erased.
  [[nodiscard]] std::vector<Index> remaining(int mode) const;

  /// Finds the largest magnitude, which `largest` then gives. Throws InputError at an infinite
  /// entry.
  void measure(Monitor& monitor);
  /// In place of measuring, when another pass has found it.
  void set_largest(double largest) { largest_ = largest; }
  [[noreturn]] void reject_infinite_entry(Index from) const;
  [[nodiscard]] double largest() const { return largest_; }

  /// The entries at memory offsets [begin, end), in place if nothing was removed from them and
  /// otherwise in `scratch`.
  [[nodiscard]] Run read(Index begin, Index end, std::vector<double>& scratch) const;

  /// The same for entries that share a fibre along the contiguous mode.
  [[nodiscard]] Run read_in_row(const Cell& first, Index count, std::vector<double>& scratch) const;
  /// Scattered entries, of which none may be erased.
  [[nodiscard]] std::vector<double> at(std::span<const Cell> cells) const;

  /// Starts fetching the first few cache lines of a range that will soon be read.
  void prefetch(Index begin, Index end) const;

  /// An entry before anything was removed.
  [[nodiscard]] double original(const Cell& cell) const;

  /// Contracts every mode but `free_mode` with its factor, in double, and returns the entries at
  /// `indices`. No factor or index may be erased.
  [[nodiscard]] std::vector<double> contract(std::span<const Factor> factors, int free_mode,
                                             std::span<const Index> indices) const;

 private:
  [[nodiscard]] Run stored(Index begin, Index end) const;
  [[nodiscard]] bool changed_row(const Cell& cell) const;
  [[nodiscard]] double row_weight(const Spike& spike, const Cell& cell) const;
  void change_row(const Cell& first, std::span<double> entries) const;

  std::variant<const float*, const double*> data_;
  Geometry geometry_;
  std::vector<Spike> subtracted_;
  std::vector<std::vector<bool>> erased_;
  std::vector<Index> erased_columns_;
  double largest_ = 0;
};

}  // namespace planted

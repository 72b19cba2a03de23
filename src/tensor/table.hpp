#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "planted/spike.hpp"
#include "tensor/fibres.hpp"

namespace planted {

/// One non-zero of a vector with entries in {0, +1, -1}.
struct Pick {
  int factor;
  int sign;
  Index index;
};

/// Rows by the power of the next pick's sign that multiplies them.
struct RowsByParity {
  std::vector<WeightedRow> odd;
  std::vector<WeightedRow> even;
};

/// The form f = scale * <Y, u_1 (x) ... (x) u_p>, laid out so that all its partial derivatives in
/// one factor are a sum of contiguous rows. The symmetric model has one factor, u_1 = ... = u_p.
class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table(Table&&) = delete;
  Table& operator=(const Table&) = delete;
  Table& operator=(Table&&) = delete;
  virtual ~Table() = default;

  [[nodiscard]] int factors() const { return static_cast<int>(fibres_.size()); }
  [[nodiscard]] const Fibres& fibres(int factor) const { return fibres_[factor]; }
  [[nodiscard]] double scale() const { return scale_; }

  /// Appends the rows of `factor` that involve the last pick and none outside the path; for an
  /// empty path, those that involve no pick.
  virtual void list_new_rows(std::span<const Pick> path, int factor, RowsByParity& rows) const = 0;

  /// Writes to a padded vector scale * Y, contracted with the factors in every mode but `factor`.
  /// In the symmetric model Y is first symmetrised.
  virtual void contract(std::span<const Factor> factors, int factor, float* out) const = 0;

  /// From this row on, a factor's rows are those of the array unfolded along it, up to weights.
  [[nodiscard]] virtual Index first_unfolding_row() const { return 0; }

 protected:
  /// Collects weighted rows and adds them up a cache-sized batch at a time.
  class Accumulator {
   public:
    Accumulator(const Fibres& fibres, float* out) : fibres_(&fibres), out_(out) {}
    void add(Index row, double weight) {
      batch_[size_++] = {row, static_cast<float>(weight)};
      if (size_ == batch_.size()) flush();
    }
    void flush() {
      fibres_->add_rows(std::span(batch_).first(size_), base_, 0, out_);
      base_ = out_;
      size_ = 0;
    }

   private:
    const Fibres* fibres_;
    float* out_;
    const float* base_ = nullptr;
    std::array<WeightedRow, 32> batch_{};
    std::size_t size_ = 0;
  };

  void set_rows(std::vector<Fibres> fibres, double scale) {
    fibres_ = std::move(fibres);
    scale_ = scale;
  }

 private:
  std::vector<Fibres> fibres_;
  double scale_ = 1;
};

/// The scale that takes the largest magnitude to `limit`. Any serves a residual that has vanished.
inline double scale_to(double limit, double largest) {
  return largest > 1e-300 ? limit / largest : 1;
}

}  // namespace planted

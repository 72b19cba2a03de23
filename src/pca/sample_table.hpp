#pragma once

#include "core/rows.hpp"
#include "pca/given_covariance.hpp"

namespace planted {

/// A table with one sample per row. A missing cell takes the mean of its column.
class SampleTable {
 public:
  /// Throws InputError, or Cancelled.
  SampleTable(Rows rows, Monitor& monitor);

  [[nodiscard]] Index missing() const { return missing_; }
  [[nodiscard]] const Vector& means() const { return means_; }
  /// What the columns are divided by: 1, unless a covariance was standardised.
  [[nodiscard]] const Vector& scales() const { return scales_; }

  /// A wide table gives a root. Throws Cancelled.
  ScaledCovariance covariance(bool standardised);

 private:
  void read_centred(Index first, Index end, const Vector& factors, Matrix& out) const;
  [[nodiscard]] Matrix sum_of_products(const Vector& factors) const;

  Rows rows_;
  Monitor* monitor_;
  Index missing_ = 0;
  Vector means_;
  Vector ranges_;
  Vector scales_;
};

}  // namespace planted

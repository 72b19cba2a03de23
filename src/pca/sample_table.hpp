#pragma once

#include <span>
#include <vector>

#include "pca/given_covariance.hpp"
#include "planted/sparse_pca.hpp"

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
  /// Samples by components, in C order.
  [[nodiscard]] std::vector<double> scores(std::span<const SparseComponent> components) const;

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

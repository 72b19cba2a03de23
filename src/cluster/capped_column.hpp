#pragma once

#include "core/dense.hpp"
#include "planted/tensor.hpp"

namespace planted {

/// Projects a changing column on the cone 0 <= x_j <= x_own, sum x = size x_own.
class CappedColumn {
 public:
  /// The size is not a whole number, and lies between 1 and the column's length.
  void project(Eigen::Ref<Vector> column, Index own, double size);

 private:
  /// The projection clamps the entries to this window, and subtracts its lower end.
  double low_ = 0;
  double high_ = 0;
};

}  // namespace planted

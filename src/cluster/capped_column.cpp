#include "cluster/capped_column.hpp"

#include <limits>

#include "sdp/kernels.hpp"

// With own entry w and others w_j, let f(a) = w + (size - 1) a + sum of max(w_j - a, 0). The window
// satisfies f(low) = f(high) = size (high - low), and is empty if f is anywhere negative. As f is
// convex and piecewise linear, cutting planes find it exactly: one tangent on either side.
namespace planted {
namespace {

struct WindowTangent {
  double intercept;
  double slope;  ///< Never 0, as the size is not whole.

  [[nodiscard]] double at(double place) const { return intercept + (slope * place); }
};

/// The window if f were the larger of two tangents. Better tangents raise its level.
struct WindowModel {
  WindowModel(WindowTangent left, WindowTangent right, double size) : falling(left), rising(right) {
    const double spread = rising.slope - falling.slope;
    low = high = (falling.intercept - rising.intercept) / spread;
    level = rising.at(low);
    if (level <= 0) return;
    const double width = level / (size + (falling.slope * rising.slope / spread));
    low -= width * rising.slope / spread;
    high = low + width;
    level = size * width;
  }

  WindowTangent falling;
  WindowTangent rising;
  double low;
  double high;
  double level;
};

}  // namespace

void CappedColumn::project(Eigen::Ref<Vector> column, Index own, double size) {
  const double own_entry = column[own];
  const double others = size - 1;
  WindowModel model({column.sum(), size - column.size()}, {own_entry, others}, size);
  column[own] = -std::numeric_limits<double>::infinity();
  // Whether the tangent at the place improves the model.
  bool is_empty = false;
  const auto cut = [&](double place) {
    const Tail tail = tail_above(column.data(), column.size(), place);
    const WindowTangent tangent{own_entry + tail.sum, others - tail.count};
    is_empty = is_empty || tangent.at(place) <= 0;
    const WindowModel next = tangent.slope < 0 ? WindowModel(tangent, model.rising, size)
                                               : WindowModel(model.falling, tangent, size);
    if (!(next.level > model.level)) return false;
    model = next;
    return true;
  };
  cut(low_);
  cut(high_);
  for (int idle = 0, turn = 0; idle < 2 && !is_empty; ++turn)
    idle = cut(turn % 2 == 0 ? model.low : model.high) ? 0 : idle + 1;
  if (is_empty) {
    column.setZero();
    return;
  }
  low_ = model.low;
  high_ = model.high;
  column = column.array().max(low_).min(high_) - low_;
  column[own] = high_ - low_;
}

}  // namespace planted

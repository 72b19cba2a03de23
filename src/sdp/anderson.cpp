#include "sdp/anderson.hpp"

#include <Eigen/Cholesky>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "sdp/kernels.hpp"

namespace planted {
namespace {

constexpr Index longest_piece = 4096;
constexpr double most_growth = 1.2;
// About the precision of the floats.
constexpr double regularisation = 1e-7;
enum Kind : Index { residuals, plain_steps };

}  // namespace

Anderson::Anderson(Index size)
    : size_(size),
      pieces_(divide_up(size, longest_piece)),
      piece_length_(divide_up(size, pieces_ * column_padding) * column_padding),
      history_(allocate_buffer<float>(2 * memory * pieces_ * piece_length_)),
      last_plain_(size),
      last_residual_(Eigen::VectorXf::Zero(pieces_ * piece_length_)) {
  pieces_ = divide_up(size, piece_length_);
}

float* Anderson::history(Index piece, Index kind, Index slot) const {
  return history_.get() + (((((2 * piece) + kind) * memory) + slot) * piece_length_);
}

/// Returns the stored residual changes' products with the newest, and then with the residual.
Vector Anderson::record(const Vector& state, const Vector& residual, Index slot, Index count) {
  Matrix dots(2 * count, pieces_);
  parallel_ranges(size_, piece_length_, [&](Index begin, Index end) {
    const Index piece = begin / piece_length_;
    float* residual_change = history(piece, residuals, slot) - begin;
    float* step_change = history(piece, plain_steps, slot) - begin;
    for (Index at = begin; at < end; ++at) {
      const double plain = state[at] + residual[at];
      const auto rounded = static_cast<float>(residual[at]);
      step_change[at] = static_cast<float>(plain - last_plain_[at]);
      residual_change[at] = rounded - last_residual_[at];
      last_plain_[at] = plain;
      last_residual_[at] = rounded;
    }
    dot_columns({history(piece, residuals, 0), piece_length_, count}, residual_change + begin,
                &last_residual_[begin], dots.col(piece).data());
  });
  return dots.rowwise().sum();
}

double Anderson::recent_change() const {
  const Index count = std::min(steps_ - 1, memory);
  return 2 * count < memory ? INFINITY : std::sqrt(products_.diagonal().head(count).maxCoeff());
}

void Anderson::advance(Vector& state, const Vector& residual, double residual_norm) {
  if (steps_ > 1 && !(residual_norm <= most_growth * last_norm_)) {
    state = last_plain_;
    return forget();
  }
  last_norm_ = residual_norm;
  if (steps_++ == 0) {
    last_residual_.head(size_) = residual.cast<float>();
    last_plain_ = (state += residual);
    return;
  }
  const Index slot = (steps_ - 2) % memory;
  const Index count = std::min(steps_ - 1, memory);
  const Vector dots = record(state, residual, slot, count);
  products_.row(slot).head(count) = products_.col(slot).head(count) = dots.head(count);
  Matrix system = products_.topLeftCorner(count, count);
  system.diagonal().array() +=
      regularisation * (system.diagonal().array() + residual_norm * residual_norm);
  const Eigen::VectorXf weights = system.ldlt().solve(dots.tail(count)).cast<float>();
  parallel_ranges(size_, piece_length_, [&](Index begin, Index end) {
    Eigen::Vector<float, longest_piece> correction;
    combine_columns({history(begin / piece_length_, plain_steps, 0), piece_length_, count},
                    weights.data(), correction.data());
    for (Index at = begin; at < end; ++at) state[at] = last_plain_[at] - correction[at - begin];
  });
}

}  // namespace planted

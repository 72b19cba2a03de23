#include "pca/covariance_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "pca/scan_kernels.hpp"

namespace planted {
namespace {

constexpr double double_rounding = std::numeric_limits<double>::epsilon();

}  // namespace

CovarianceMatrix::CovarianceMatrix(Form form, Matrix stored)
    : form_(form), stored_(std::move(stored)) {
  summarise();
}

void CovarianceMatrix::summarise() {
  if (form_ == Form::root) {
    couplings_ = variances_ = stored_.colwise().squaredNorm();
    ceilings_ = variances_.cwiseSqrt() * std::sqrt(variances_.maxCoeff());
  } else {
    // A variance times its variable's largest correlation. Any positive stand-ins for the variances
    // give valid couplings, so neither a zero nor an indefinite matrix needs more care.
    variances_ = stored_.diagonal();
    const Vector spreads = variances_.cwiseMax(1e-100).cwiseSqrt();
    const Vector inverses = spreads.cwiseInverse();
    couplings_.resize(size());
    ceilings_.resize(size());
    parallel_ranges(size(), tile_side, [&](Index begin, Index end) {
      for (Index at = begin; at < end; ++at) {
        stored_(at, at) = 0;
        couplings_[at] = spreads[at] * stored_.col(at).cwiseAbs().cwiseProduct(inverses).maxCoeff();
        ceilings_[at] = stored_.col(at).cwiseAbs().maxCoeff();
        stored_(at, at) = variances_[at];
      }
    });
  }
  if (first_variances_.size() > 0) return;
  first_variances_ = variances_;
  magnitude_ = variances_.maxCoeff();
}

void CovarianceMatrix::measure_ceilings(Monitor& monitor) {
  if (form_ == Form::whole) return;
  const Eigen::MatrixXf rough = stored_.cast<float>();
  const Index tiles = divide_up(size(), tile_side);
  monitor.begin_stage("comparing variables", std::log(tiles * (tiles + 1) / 2));
  // Maxima do not depend on their order, so each thread can keep its own.
  Eigen::MatrixXf largest = Eigen::MatrixXf::Zero(size(), thread_count());
  std::atomic<bool> stopped = false;
  parallel_ranges(size(), tile_side, [&](Index begin, Index end) {
    float* mine = largest.col(thread_slot()).data();
    for (Index first = 0; first <= begin && !stopped; first += tile_side) {
      Eigen::MatrixXf tile =
          rough_inner_products(rough.middleCols(first, std::min(tile_side, size() - first)),
                               rough.middleCols(begin, end - begin));
      if (first == begin) tile.diagonal().setZero();
      raise_to_magnitudes(tile.data(), tile.rows(), tile.cols(), mine + first, mine + begin);
      monitor.advance(1);
      if (monitor.should_stop()) stopped = true;
    }
  });
  if (stopped) return;
  const double error = static_cast<double>(root_rows() + 4) * std::numeric_limits<float>::epsilon();
  constexpr double underflow = 1e-30;
  ceilings_ = ceilings_.array().min(largest.rowwise().maxCoeff().cast<double>().array() +
                                    (error * ceilings_.array()) + underflow);
}

double CovarianceMatrix::rounding(Index side, double value) const {
  // An entry is a sum of at most side + root_rows products, and a row has `side` entries.
  const auto terms = static_cast<double>((side + 4) * (side + root_rows() + 4));
  return 2 * terms * double_rounding * std::max({magnitude_, value, 1e-100});
}

Matrix CovarianceMatrix::block(Variables rows, Variables columns) const {
  Matrix result(rows.size(), columns.size());
  if (form_ == Form::whole) {
    for (Index at = 0; at < result.cols(); ++at) {
      const double* column = stored_.col(columns[at]).data();
      std::ranges::transform(rows, result.col(at).data(),
                             [column](Index row) { return column[row]; });
    }
    return result;
  }
  if (result.size() == 0) return result;
  const Matrix right = stored_(Eigen::all, columns);
  parallel_ranges(std::ssize(rows), tile_side, [&](Index begin, Index end) {
    const Index count = end - begin;
    const bool adjacent = rows[end - 1] - rows[begin] == count - 1;
    result.middleRows(begin, count) =
        adjacent ? inner_products(stored_.middleCols(rows[begin], count), right)
                 : inner_products(stored_(Eigen::all, rows.subspan(begin, count)), right);
  });
  return result;
}

Matrix CovarianceMatrix::compact_block(Variables variables) const {
  if (form_ == Form::whole || std::ssize(variables) <= root_rows())
    return block(variables, variables);
  const Matrix chosen = stored_(Eigen::all, variables);
  return outer_products(chosen, chosen);
}

Vector CovarianceMatrix::from_compact(Variables variables, const Vector& vector) const {
  if (vector.size() == std::ssize(variables)) return vector;
  Vector expanded(variables.size());
  for (Index at = 0; at < expanded.size(); ++at)
    expanded[at] = stored_.col(variables[at]).dot(vector);
  return expanded;
}

Vector CovarianceMatrix::combine_columns(const Factor& x) const {
  Vector sum = Vector::Zero(stored_.rows());
  for (std::size_t at = 0; at < x.support.size(); ++at)
    sum += x.weights[at] * stored_.col(x.support[at]);
  return sum;
}

std::vector<double> CovarianceMatrix::times(const Factor& x, Variables rows) const {
  const Vector sum = combine_columns(x);
  std::vector<double> entries(rows.empty() ? size() : rows.size());
  parallel_ranges(std::ssize(entries), 32 * tile_side, [&](Index begin, Index end) {
    for (Index at = begin; at < end; ++at) {
      const Index row = rows.empty() ? at : rows[at];
      entries[at] = form_ == Form::whole ? sum[row] : stored_.col(row).dot(sum);
    }
  });
  return entries;
}

Vector CovarianceMatrix::standardise() {
  Vector spreads = variances_.cwiseMax(0).cwiseSqrt();
  const Vector inverses = (spreads.array() > 0).select(spreads.cwiseInverse(), 0);
  for (Index at = 0; at < size(); ++at) {
    if (form_ == Form::root) {
      stored_.col(at) *= inverses[at];
    } else {
      // The two factors are multiplied first, so that the matrix stays exactly symmetric.
      stored_.col(at).array() *= inverses[at] * inverses.array();
      stored_(at, at) = spreads[at] > 0 ? 1 : 0;
    }
  }
  first_variances_.resize(0);
  summarise();
  return spreads;
}

Vector CovarianceMatrix::regress_out(const Factor& x) {
  const std::vector<double> product = times(x);
  double variance = 0;
  for (std::size_t at = 0; at < x.support.size(); ++at)
    variance += x.weights[at] * product[x.support[at]];
  if (variance <= rounding(std::ssize(x.support), 0)) return Vector::Zero(size());
  const Vector direction = combine_columns(x) / std::sqrt(variance);
  Vector shares = Vector::Map(product.data(), size()) / std::sqrt(variance);
  stored_.noalias() -= direction * shares.transpose();
  summarise();
  return shares;
}

}  // namespace planted

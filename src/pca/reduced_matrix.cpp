#include "pca/reduced_matrix.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/rows.hpp"

namespace planted {

void WorkMeter::spend(Index work) {
  constexpr Index between_polls = 1 << 18;
  const bool polls = (spent + work) / between_polls > spent / between_polls;
  expect(work);
  if (polls && monitor->should_stop()) throw Cancelled();
  spent += work;
}

void WorkMeter::expect(Index work) const {
  if (spent + work > limit) throw Cancelled();
}

ReducedMatrix::ReducedMatrix(const CovarianceMatrix& covariance, Variables fixed,
                             std::vector<Index> candidates, double threshold, WorkMeter& meter)
    : covariance_(&covariance), meter_(&meter), candidates_(std::move(candidates)) {
  const Index count = std::ssize(fixed);
  meter.spend((size() + count) * (16 + (count * (covariance.entry_work() + (count / 8)))));
  const auto lower =
      cholesky((threshold * Matrix::Identity(count, count)) - covariance.block(fixed, fixed));
  if (!lower) {
    excess_.emplace();
    return;
  }
  lift_ = covariance.block(candidates_, fixed);
  divide_by_transpose(lift_, *lower);
  Vector gains = Vector::Zero(size());
  for (Index column = 0; column < count; ++column) gains += lift_.col(column).cwiseAbs2();
  room_ = threshold - (covariance.variances()(Variables(candidates_)) + gains).array();
  reach_ = (covariance.couplings()(Variables(candidates_)) + gains).cwiseSqrt();
  lift_lengths_ = gains.cwiseSqrt();
  rows_.resize(size());
  Index tightest = 0;
  if (size() > 0 && room_.minCoeff(&tightest) <= 0) excess_ = {candidates_[tightest]};
}

// With entries s_i s_j off the diagonal, a block exceeds exactly when its shares add up to over 1.
void ReducedMatrix::drop_by_trace(Index side) {
  if (size() < side) return;
  const Vector shares = reach_.array().square() / (room_.array() + reach_.array().square());
  std::vector<double> largest(side - 1);
  std::ranges::partial_sort_copy(shares, largest, std::greater());
  const double needed = 1 - std::accumulate(largest.begin(), largest.end(), 0.0);
  std::vector<Index> kept;
  kept.reserve(size());
  for (Index place = 0; place < size(); ++place) {
    if (shares[place] >= needed) kept.push_back(place);
  }
  if (std::ssize(kept) == size()) return;
  lift_ = lift_(Variables(kept), Eigen::all).eval();
  for (Vector* values : {&room_, &reach_, &lift_lengths_})
    *values = (*values)(Variables(kept)).eval();
  for (Index& place : kept) place = candidates_[place];
  candidates_ = std::move(kept);
  rows_.assign(size(), nullptr);
}

bool ReducedMatrix::is_below_as_a_whole() {
  meter_->spend(size() * size() * (1 + (size() / 32)));
  const std::vector<Index> places = indices_between(0, size());
  Matrix margin = -rows_at(places);
  margin.diagonal() = room_;
  return cholesky(std::move(margin)).has_value();
}

Matrix ReducedMatrix::rows_at(std::span<const Index> places) {
  meter_->spend(std::ssize(places) * row_work());
  std::vector<Index> variables(places.size());
  std::ranges::transform(places, variables.begin(), [&](Index at) { return candidates_[at]; });
  Matrix rows = covariance_->block(candidates_, variables);
  if (lift_.cols() > 0) rows += outer_products(lift_, lift_(places, Eigen::all));
  return rows;
}

void ReducedMatrix::prepare(std::span<const Index> places) {
  constexpr Index most_stored_entries = 1 << 23;
  std::vector<Index> absent;
  std::ranges::copy_if(places, std::back_inserter(absent),
                       [&](Index place) { return rows_[place] == nullptr; });
  if (absent.empty()) return;
  if (stored_entries_ > most_stored_entries) {
    batches_.clear();
    rows_.assign(size(), nullptr);
    stored_entries_ = 0;
    absent.assign(places.begin(), places.end());
  }
  Matrix& batch = batches_.emplace_back(rows_at(absent));
  stored_entries_ += batch.size();
  for (Index at = 0; at < batch.cols(); ++at) {
    batch(absent[at], at) = 0;
    rows_[absent[at]] = batch.col(at).data();
  }
}

double* ReducedMatrix::row(Index place) {
  if (rows_[place] == nullptr) prepare({&place, 1});
  return rows_[place];
}

}  // namespace planted

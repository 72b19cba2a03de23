#include "pca/support_search.hpp"

#include <algorithm>
#include <limits>

#include "core/eigenvector.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"
#include "spike/beam_stages.hpp"
#include "spike/largest_entries.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

// The sides at which an eigendecomposition, and a Cholesky factor, take about half a second.
constexpr Index most_decomposed = 1000;
constexpr Index most_factored = 4000;

constexpr double no_bound = std::numeric_limits<double>::infinity();

SpikeProblem block_problem(Index size, Index k) {
  return {.order = 2, .sizes = {size}, .k = {k}, .sign = 1};
}

Index compact_side(const CovarianceMatrix& covariance, Index count) {
  return covariance.root_rows() > 0 ? std::min(count, covariance.root_rows()) : count;
}

/// The given variables, and those of largest magnitude among the rest.
std::vector<Index> filled_up(Variables given, std::vector<double> merits, Index count) {
  for (const Index variable : given) merits[variable] = std::numeric_limits<double>::max();
  return largest_entries(merits, count).support;
}

}  // namespace

SupportSearch::SupportSearch(const CovarianceMatrix& covariance, Index k, Monitor& monitor)
    : covariance_(&covariance),
      monitor_(&monitor),
      problem_(block_problem(covariance.size(), k)),
      gradient_([&covariance](std::span<const Factor> factors, int /*factor*/, Variables rows) {
        return covariance.times(factors[0], rows);
      }),
      followed_(covariance.size()) {
  Index largest = 0;
  covariance.variances().maxCoeff(&largest);
  improve_from({largest});
}

Spike SupportSearch::fit(std::vector<Index> support) const {
  const Index count = std::ssize(support);
  Factor x{std::move(support), std::vector<double>(count, 1)};
  if (compact_side(*covariance_, count) <= most_decomposed) {
    const Eigenpairs pairs = eigenpairs(covariance_->compact_block(x.support));
    Vector::Map(x.weights.data(), count) =
        covariance_->from_compact(x.support, pairs.vectors.col(0));
  } else {
    const auto multiply = [&](std::span<const double> weights) {
      return covariance_->times({x.support, {weights.begin(), weights.end()}}, x.support);
    };
    const LanczosRule rule{.basis_size = 32, .most_restarts = 100, .tolerance = 1e-10};
    x.weights = top_eigenvector({count, multiply}, rule, *monitor_).value_or(x.weights);
  }
  normalise(x.weights);
  Spike spike{.strength = 0, .modes = {std::move(x)}};
  spike.strength = value_at(gradient_, spike.modes);
  return spike;
}

Spike SupportSearch::climbed_from(std::vector<Index> support) const {
  Spike spike = fit(std::move(support));
  if (const Factor& x = spike.modes[0]; std::ssize(x.support) < k())
    spike = fit(filled_up(x.support, covariance_->times(x), k()));
  const Spike climbed = climb(gradient_, problem_, spike.modes, {.monitor = monitor_});
  if (climbed.modes[0].support != spike.modes[0].support) spike = fit(climbed.modes[0].support);
  return spike;
}

void SupportSearch::improve_from(std::vector<Index> support) {
  Spike spike = climbed_from(std::move(support));
  if (best_.modes.empty() || spike.strength > best_.strength) best_ = std::move(spike);
}

void SupportSearch::follow(Variables leads) {
  // Climbs are not counted as work, so they must stay a small part of it.
  const Index most = std::clamp<Index>(2048 / k(), 1, covariance_->root_rows() > 0 ? 8 : 64);
  std::vector<Index> fresh;
  for (const Index lead : leads) {
    if (std::ssize(fresh) == most) break;
    if (!followed_[lead] && weight_at(best_.modes[0], lead) == 0) fresh.push_back(lead);
    followed_[lead] = true;
  }
  std::vector<Spike> reached(fresh.size());
  parallel_for(std::ssize(fresh), [&](Index at) {
    if (!monitor_->should_stop()) reached[at] = climbed_from({fresh[at]});
  });
  for (Spike& spike : reached) {
    if (!spike.modes.empty() && spike.strength > best_.strength) best_ = std::move(spike);
  }
}

/// Half are the nearest to the best so far. The rest have the largest covariances with another.
std::vector<Index> SupportSearch::promising(Index width) const {
  if (width >= covariance_->size()) return indices_between(0, covariance_->size());
  const Factor nearest = largest_entries(covariance_->times(best_.modes[0]), width / 2);
  const Vector& ceilings = covariance_->ceilings();
  return filled_up(nearest.support, {ceilings.begin(), ceilings.end()}, width);
}

void SupportSearch::run_beam(Index width, double work, std::uint64_t seed) {
  if (monitor_->should_stop()) return;
  const std::vector<Index> variables = promising(width);
  const Index size = std::ssize(variables);
  if (k() == 1 || k() >= size) return;
  const Matrix block = covariance_->block(variables, variables);
  Residual residual(TensorView{block.data(), {size, size}});
  Monitor unwatched({});  // Preparing is brief, and a stop during it would throw.
  residual.measure(unwatched);
  const SymmetricTable table(residual, nullptr, unwatched);
  const SpikeProblem problem = block_problem(size, k());
  BeamStages stages(table, problem, seed, *monitor_);
  stages.run(work, false);
  std::vector<Index> support = stages.free().spike().modes[0].support;
  for (Index& place : support) place = variables[place];
  improve_from(std::move(support));
}

// A Cholesky factor proves that Lanczos iteration has not missed a larger eigenvalue.
double SupportSearch::use_top_eigenvalue() {
  const std::vector<Index> all = indices_between(0, covariance_->size());
  const Spike top = fit(all);
  improve_from(largest_entries(top.modes[0].weights, k()).support);
  if (monitor_->should_stop()) return no_bound;
  const double bound = top.strength * (1 + 1e-6);
  Matrix margin = -covariance_->compact_block(all);
  margin.diagonal().array() += bound;
  const double error = covariance_->rounding(covariance_->size(), bound);
  return cholesky(std::move(margin)) ? bound + error : no_bound;
}

// The matrix is at most second I + (first - second) v v', for its top eigenvalues and eigenvector.
double SupportSearch::use_spectrum() {
  const Index size = covariance_->size();
  const Index side = compact_side(*covariance_, size);
  if (side < 2 || side > most_factored || monitor_->should_stop()) return no_bound;
  if (side > most_decomposed) return use_top_eigenvalue();
  const std::vector<Index> all = indices_between(0, size);
  const auto [values, vectors] = eigenpairs(covariance_->compact_block(all));
  const Vector top = covariance_->from_compact(all, vectors.col(0)).normalized();
  const Factor head = largest_entries({top.data(), top.data() + size}, k());
  improve_from(head.support);
  const double share = Vector::Map(head.weights.data(), k()).squaredNorm();
  const double error = 16 * static_cast<double>(size + side) *
                       std::numeric_limits<double>::epsilon() * values.cwiseAbs().maxCoeff();
  return values[1] + ((values[0] - values[1]) * share) + error;
}

}  // namespace planted

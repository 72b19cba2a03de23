#include "planted/sparse_pca.hpp"

#include <algorithm>

#include "core/job.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "pca/best_component.hpp"
#include "pca/sample_table.hpp"
#include "spike/problem.hpp"

namespace planted {
namespace {

SparsePcaOptions settled_options(SparsePcaOptions options, Index variables) {
  constexpr Index most_nodes = 100'000'000'000'000;
  const Index given = std::ssize(options.k);
  require(given > 0, "k, the number of variables in a component, is required");
  const int count = options.components.value_or(static_cast<int>(given));
  require(count >= 1 && count <= variables,
          "components is {}; it must be between 1 and the number of variables, {}", count,
          variables);
  require(given == 1 || given == count,
          "k has {} values, but components is {}; give one value, or one per component", given,
          count);
  for (Index& k : options.k)
    k = counts_per_factor("k", {k}, "the number of variables", {variables})[0];
  require(options.tolerance >= 0 && options.tolerance < 1,
          "tolerance is {}; it must be at least 0 and below 1", options.tolerance);
  require(options.nodes >= 0 && options.nodes <= most_nodes,
          "nodes is {}; it must be between 0 and {}", options.nodes, most_nodes);
  require(!options.scores || !options.covariance,
          "scores need a table of samples, and not a covariance");
  options.k.resize(count, options.k[0]);
  options.components = count;
  options.control.on_progress = {};
  return options;
}

/// Each component is the best for what those before it leave unexplained.
void find_components(ScaledCovariance covariance, SparsePcaResult& result, Monitor& monitor) {
  auto& [matrix, unit] = covariance;
  const std::vector<Index>& k = result.settings.k;
  const double total = matrix.variances().sum();
  result.total_variance = unit * total;
  result.constant = (matrix.variances().array() <= 0).count();
  std::vector<Vector> removals;
  for (std::size_t number = 0; number < k.size() && !monitor.cancelled(); ++number) {
    monitor.share_time(static_cast<int>(k.size() - number));
    SparseComponent component = best_component(matrix, k[number], result.settings, monitor);
    component.raw_variance = component.variance;
    for (const Vector& removed : removals) {
      const double along = removed(Variables(component.support))
                               .dot(Vector::Map(component.weights.data(), k[number]));
      component.raw_variance += along * along;
    }
    if (number + 1 < k.size()) removals.push_back(matrix.regress_out(component));
    component.variance_share = total > 0 ? component.variance / total : 0;
    for (double* figure : {&component.variance, &component.upper_bound, &component.raw_variance})
      *figure *= unit;
    result.components.push_back(std::move(component));
  }
}

std::vector<double> scores_of(const SparsePcaResult& result, const Rows& rows) {
  const auto means = Vector::Map(result.means.data(), rows.width());
  const auto scales = Vector::Map(result.scales.data(), rows.width());
  const Index count = std::ssize(result.components);
  std::vector<double> scores(rows.count() * count);
  for (Index number = 0; number < count; ++number) {
    const SparseComponent& component = result.components[number];
    const Variables support = component.support;
    const Rows chosen = rows.with_columns(support);
    const Vector origin = means(support);
    const Vector weights =
        Vector::Map(component.weights.data(), chosen.width()).cwiseQuotient(scales(support));
    parallel_ranges(rows.count(), Rows::batch, [&](Index begin, Index end) {
      const Matrix centred = chosen.read(indices_between(begin, end), origin);
      const Vector sums = product(centred.array().isNaN().select(0, centred), weights);
      for (Index row = begin; row < end; ++row) scores[(row * count) + number] = sums[row - begin];
    });
  }
  return scores;
}

void analyse_samples(const Rows& rows, SparsePcaResult& result, Monitor& monitor) {
  SampleTable table(rows, monitor);
  find_components(table.covariance(result.settings.scale), result, monitor);
  result.missing = table.missing();
  result.means.assign(table.means().begin(), table.means().end());
  result.scales.assign(table.scales().begin(), table.scales().end());
  if (result.settings.scores) result.scores = scores_of(result, rows);
}

}  // namespace

SparsePcaResult sparse_pca(const TableView& table, const SparsePcaOptions& options) {
  Monitor monitor(options.control);
  require(table.shape.size() == 2, "the array has {} modes; it must be a table, with two",
          table.shape.size());
  const Rows rows(table);
  SparsePcaResult result;
  result.shape = table.shape;
  result.settings = settled_options(options, rows.width());
  const SerialBlas serial;
  const bool finished = run_cancellable(options.control.threads, [&] {
    if (options.covariance) {
      find_components(given_covariance(rows, options.scale), result, monitor);
    } else {
      analyse_samples(rows, result, monitor);
    }
  });
  if (!finished) result.components.clear();
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

std::vector<double> project(const SparsePcaResult& result, const TableView& table, int threads) {
  const Rows rows(table);
  require(rows.width() == std::ssize(result.means) && result.scales.size() == result.means.size(),
          "the table has {} columns, and the result has means for {}", rows.width(),
          result.means.size());
  for (const SparseComponent& component : result.components) {
    const auto is_column = [&](Index at) { return at >= 0 && at < rows.width(); };
    require(component.weights.size() == component.support.size() &&
                std::ranges::all_of(component.support, is_column),
            "a component does not fit {} variables", rows.width());
  }
  const SerialBlas serial;
  std::vector<double> scores;
  with_threads(std::max(0, threads), [&] { scores = scores_of(result, rows); });
  return scores;
}

void check_samples_truth(const Truth& truth, Index variables) {
  require(truth.shape == Shape{variables, variables},
          "that is not the truth for samples of {} variables", variables);
  check_truth(truth, truth.shape);
}

Score score(const SparsePcaResult& result, const Truth& truth) {
  RecoverResult spikes;
  spikes.shape.assign(2, result.shape.at(1));
  spikes.components.resize(result.components.size());
  for (std::size_t number = 0; number < result.components.size(); ++number)
    spikes.components[number].modes.assign(1, result.components[number]);
  return score(spikes, truth);
}

}  // namespace planted

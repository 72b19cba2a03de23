#include "planted/cluster.hpp"

#include <algorithm>

#include "cluster/certifier.hpp"
#include "cluster/modeller.hpp"
#include "cluster/partition.hpp"
#include "cluster/predict.hpp"
#include "cluster/sos_methods.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "core/require_memory.hpp"

namespace planted {
namespace {

void check_weights(std::span<const double> weights, Index rows) {
  if (weights.empty()) return;
  require(std::ssize(weights) == rows, "there are {} weights for {} rows", weights.size(), rows);
  for (Index row = 0; row < rows; ++row) {
    require(weights[row] >= 0 && weights[row] < largest_value,
            "the weight of row {} (counting from 0) is {}; it must be a number, 0 or more", row,
            weights[row]);
  }
  require(std::ranges::max(weights) > 0, "every weight is 0");
}

int checked_moment(const ClusterOptions& options, Index rows) {
  const bool literal = options.method == ClusterMethod::sos_literal;
  const int moment = options.moment.value_or(literal ? 2 : 4);
  require(moment >= 2 && moment <= (literal ? 4 : 8) && moment % 2 == 0,
          "the moment is {}; it must be {}", moment,
          literal ? "2 or 4 for sos-literal" : "2, 4, 6 or 8");
  if (literal) check_literal_size(rows, moment);
  return moment;
}

ClusterOptions checked(ClusterOptions options, const Rows& table) {
  const int k = options.k.value_or(1);
  require(k >= 1 && k <= most_clusters, "k is {}; it must be from 1 to {}", k, most_clusters);
  require(k <= table.count(), "k is {}, and there are only {} rows", k, table.count());
  require(options.min_share >= 0 && options.min_share <= 1,
          "the least share is {}; it must be from 0 to 1", options.min_share);
  require(options.effort > 0 && options.effort <= 1000,
          "the effort is {}; it must be above 0 and at most 1000", options.effort);
  require(!is_dense(options.covariance) || table.width() <= 8 * most_dense_columns,
          "whole covariance matrices are for up to {} columns, and there are {}",
          8 * most_dense_columns, table.width());
  // The least that the search's sums and tiles take.
  const double bytes = 8e3 * static_cast<double>(table.width());
  require_memory(bytes, fmt::format("{} columns need at least", table.width()));
  check_weights(options.weights, table.count());
  if (options.certificate) check_settings(*options.certificate);
  if (options.method == ClusterMethod::automatic) {
    require(!options.moment, "a moment is only for the methods sos and sos-literal");
  } else {
    require(options.weights.empty(), "row weights are only for the method auto");
    options.moment = checked_moment(options, table.count());
  }
  return options;
}

void label(const Rows& table, const ClusterOptions& options, Monitor& monitor,
           ClusterResult& result) {
  const auto predict_all = [&](const Modeller& modeller) {
    result.model = modeller.model();
    Prediction prediction = label_rows(result.model, table, options.probabilities, monitor, false);
    result.labels = std::move(prediction.labels);
    result.probabilities = std::move(prediction.probabilities);
  };
  Modeller modeller(table, options, monitor);
  modeller.search();
  predict_all(modeller);
  if (modeller.search_among_outliers(result.labels)) predict_all(modeller);
  if (options.method == ClusterMethod::automatic) return;
  auto [program, labels] = modeller.round_pseudoexpectation();
  predict_all(modeller);
  for (std::size_t place = 0; place < labels.size(); ++place)
    result.labels[program.rows[place]] = labels[place];
  result.program = std::move(program);
}

/// The clusters from the largest. One that holds no row is left out.
std::vector<Index> canonical_order(const Partition& partition) {
  std::vector<Index> order = indices_between(0, partition.k());
  std::erase_if(order, [&](Index cluster) { return partition.sizes[cluster] == 0; });
  const auto before = [](double first, double second) {
    return std::strong_order(first, second) < 0;
  };
  std::ranges::sort(order, [&](Index first, Index second) {
    if (partition.sizes[first] != partition.sizes[second])
      return partition.sizes[first] > partition.sizes[second];
    return std::ranges::lexicographical_compare(partition.centers[first], partition.centers[second],
                                                before);
  });
  return order;
}

void renumber_probabilities(std::vector<double>& probabilities, const std::vector<int>& numbers,
                            Index kept) {
  const Index before = std::ssize(numbers) + 1;
  const Index rows = std::ssize(probabilities) / before;
  Vector moved(kept + 1);
  for (Index row = 0; row < rows; ++row) {
    moved.setZero();
    for (Index old = 0; old < before; ++old) {
      const Index place = old + 1 == before || numbers[old] < 0 ? kept : numbers[old];
      moved[place] += probabilities[(row * before) + old];
    }
    std::ranges::copy(moved, &probabilities[row * (kept + 1)]);
  }
  probabilities.resize(rows * (kept + 1));
}

void renumber(Census& census, ClusterResult& result) {
  std::vector<int> numbers(census.partition.k(), -1);
  result.partition = census.partition;
  result.partition.sizes.clear();
  result.partition.centers.clear();
  for (const Index old : canonical_order(census.partition)) {
    numbers[old] = result.partition.k();
    result.partition.sizes.push_back(census.partition.sizes[old]);
    result.partition.centers.push_back(census.partition.centers[old]);
  }
  census.partition = result.partition;
  const auto update = [&](int& cluster) { cluster = cluster < 0 ? -1 : numbers[cluster]; };
  std::ranges::for_each(result.labels, update);
  std::ranges::for_each(census.whole_labels, update);
  for (MixtureComponent& component : result.model.components) update(component.cluster);
  renumber_probabilities(result.probabilities, numbers, result.partition.k());
}

}  // namespace

ClusterResult cluster(const TableView& points, const ClusterOptions& options) {
  Monitor monitor(options.control);
  const Rows table(points);
  ClusterResult result{.settings = checked(options, table), .weighted = !options.weights.empty()};
  const SerialBlas serial;
  with_threads(options.control.threads, [&] {
    label(table, result.settings, monitor, result);
    Census census = census_of(table, result.labels, result.model.clusters(), options.weights);
    renumber(census, result);
    if (!options.certificate) return;
    const double searched = monitor.seconds();
    result.certification =
        certification_of(table, std::move(census), *options.certificate, monitor);
    result.certify_seconds = monitor.seconds() - searched;
  });
  result.settings.weights = {};
  result.settings.control.on_progress = {};
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted

#include <algorithm>
#include <cmath>

#include "coordinate/conversions.hpp"
#include "coordinate/describe_sets.hpp"
#include "core/counting.hpp"
#include "core/require.hpp"
#include "recover/recovery.hpp"
#include "spike/problem.hpp"
#include "spike/settings.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// A dense array of doubles then takes at most five times the memory of the list.
constexpr double most_cells_per_entry = 10;
/// For options that need the dense array: 400 MB.
constexpr double most_cells_on_request = 5e7;

double cells_of(const Shape& shape) {
  double cells = 1;
  for (const Index side : shape) cells *= static_cast<double>(side);
  return cells;
}

/// Counts keep the null of their degrees for longer, since uneven rates are no finding.
bool is_nearly_full(const CoordinateTensor& tensor) {
  const bool counts = std::ranges::none_of(
      tensor.values, [](double value) { return value < 0 || value > std::floor(value); });
  return cells_of(tensor.shape) <=
         (counts ? 2 : most_cells_per_entry) * static_cast<double>(tensor.values.size());
}

/// The first option that only a dense array can honour, if there is one.
std::optional<std::string_view> dense_option(const RecoverOptions& options) {
  if (options.method == Method::brute_force) return "brute force";
  if (options.method != Method::beam) return "a baseline method";
  if (options.sigma) return "sigma";
  if (!options.center.empty()) return "centring";
  return {};
}

/// Checks k against the sides, and spreads it over them. Supports are lists, so none can be huge.
void settle_sizes(const Shape& sides, std::vector<Index>& k) {
  constexpr Index largest_support = 10'000'000;
  if (k.empty()) return;
  k = counts_per_factor("k", k, "the size", sides);
  require(std::ranges::max(k) <= largest_support,
          "k is {}; for coordinates and edges it must be at most {}", std::ranges::max(k),
          largest_support);
}

/// The nodes to look for in each mode. A mode that is left dense has its size chosen too, and gets
/// weights on its other indices afterwards.
std::vector<Index> sizes_to_seek(const EdgeSet& edges, const RecoverResult& result) {
  const std::vector<Index>& k = result.settings.k;
  std::vector<Index> sizes(edges.modes());
  for (int mode = 0; mode < edges.modes() && !k.empty(); ++mode) {
    const Index wanted = k[k.size() == 1 ? 0 : mode];
    if (wanted < result.shape[mode]) sizes[mode] = std::min(wanted, edges.mode_size(mode));
  }
  return sizes;
}

void recover_node_sets(const Hypergraph& hypergraph, Monitor& monitor, RecoverResult& result) {
  monitor.begin_stage("indexing");
  RecoverOptions& options = result.settings;
  const auto refused = options.scale.empty() ? dense_option(options) : "scaling";
  require(!refused, "{} does not apply to a hypergraph, whose sets are judged against the degrees",
          refused.value_or(""));
  require(options.sign != Sign::negative,
          "a hypergraph's sets have more edges or heavier ones, so the sign cannot be negative");
  require(options.k.size() <= 1, "k has {} values, but a hypergraph takes one", options.k.size());
  options.model = Model::hypergraph;
  settle_sizes({hypergraph.nodes}, options.k);
  const EdgeSet edges = collect_edges(hypergraph, monitor);
  const Index k = options.k.empty() ? 0 : options.k[0];
  require(k == 0 || k >= edges.layers[0].size, "k is {}, but the smallest edge has {} nodes", k,
          edges.layers[0].size);
  result.missing = edges.missing;
  const std::optional<EdgeSet> maximal = without_faces(edges, monitor);
  const SetRule rule{.sizes = {std::min(k, edges.node_count())}, .values = ValueRule::higher};
  const auto sets = find_sets(maximal ? *maximal : edges, rule, false, monitor, result);
  result.components = describe_node_sets(edges, sets, k);
}

/// Gives the slices of these modes mean square one, zeros included. Each mode disturbs the others,
/// so several are scaled in turn, repeatedly.
void scale_slices(const Shape& shape, std::span<const Index> modes, EdgeSet& edges) {
  const double cells = cells_of(shape);
  for (int round = 0; round < (modes.size() > 1 ? 10 : 1); ++round) {
    for (const Index mode : modes) {
      std::vector<double> lengths(edges.node_count());
      const auto length = [&](Edge edge) -> double& { return lengths[edges.nodes_of(edge)[mode]]; };
      for (Edge edge = 0; edge < edges.edge_count(); ++edge) {
        length(edge) = std::hypot(length(edge), edges.values[edge]);
      }
      for (Edge edge = 0; edge < edges.edge_count(); ++edge) {
        const double share = std::max(std::abs(edges.values[edge]) / length(edge), 1e-300);
        edges.values[edge] =
            std::copysign(share * std::sqrt(cells / shape[mode]), edges.values[edge]);
      }
    }
  }
}

/// Whether a component that was fitted mode by mode has one vector in all of them.
bool looks_symmetric(const Component& component) {
  return std::ranges::all_of(component.modes, [&](const Factor& factor) {
    const Factor& first = component.modes[0];
    return factor.support == first.support && std::abs(dot(factor, first)) > 0.8;
  });
}

void fit_sets(const EdgeSet& entries, const EdgeSet& searched, std::span<const TestedSet> sets,
              Monitor& monitor, RecoverResult& result) {
  const RecoverOptions& options = result.settings;
  const bool symmetric = options.model == Model::symmetric;
  result.components.clear();
  for (const TestedSet& set : sets) {
    Component& component = result.components.emplace_back();
    component.significance = set.significance;
    for (int mode = 0; mode < (symmetric ? 1 : entries.modes()); ++mode) {
      Factor& factor = component.modes.emplace_back(
          indices_of(searched, set.nodes, symmetric || searched.modes() == 1 ? no_mode : mode,
                     options.k.empty() ? 0 : options.k[mode]));
      factor.weights.assign(factor.support.size(), 1);
    }
  }
  fit_components(entries, options, result.components, monitor);
}

/// Decides the model as far as the options and the symmetry of the data do, and checks k.
void settle_model(bool mirrored, RecoverResult& result) {
  RecoverOptions& options = result.settings;
  const Shape& shape = result.shape;
  const bool cube = std::ranges::count(shape, shape[0]) == std::ssize(shape);
  require(cube || options.model != Model::symmetric,
          "the symmetric model needs modes of one size, but the shape is {}", describe(shape));
  if (options.model == Model::automatic) {
    result.model_chosen = cube && options.k.empty();
    const bool symmetric = result.model_chosen ? mirrored : cube && options.k.size() == 1;
    options.model = symmetric ? Model::symmetric : Model::general;
  }
  const bool symmetric = options.model == Model::symmetric;
  settle_sizes(symmetric ? Shape{shape[0]} : shape, options.k);
  require(options.sign != Sign::negative || (symmetric && shape.size() % 2 == 0),
          "only the symmetric model at even order has negative strengths");
  require(!mirrored ||
              std::ranges::all_of(
                  options.k,
                  [&](Index size) { return size == options.k[0] && size >= std::ssize(shape); }),
          "the tensor is symmetric, so k must be the same in every mode, and at least {}",
          shape.size());
}

void recover_blocks(const CoordinateTensor& tensor, Monitor& monitor, RecoverResult& result) {
  monitor.begin_stage("indexing");
  RecoverOptions& options = result.settings;
  // The orders of an entry in a symmetric tensor are one observation, so it is searched as edges.
  const bool mirrored = lists_every_order(tensor);
  settle_model(mirrored, result);
  EdgeSet entries = collect_edges(tensor, monitor);
  result.missing = entries.missing;
  scale_slices(tensor.shape, options.scale, entries);
  std::optional<EdgeSet> folded;
  if (mirrored) folded = collect_edges(fold(tensor, 1), monitor);
  const EdgeSet& searched = folded ? *folded : entries;

  const bool symmetric = options.model == Model::symmetric;
  const bool upwards =
      symmetric ? !options.nonnegative.empty() : options.nonnegative.size() == tensor.shape.size();
  const SetRule rule{.sizes = sizes_to_seek(searched, result),
                     .values = upwards ? ValueRule::higher : ValueRule::any};
  const auto sets = find_sets(searched, rule, symmetric && !mirrored, monitor, result);
  fit_sets(entries, searched, sets, monitor, result);
  if (result.model_chosen && !symmetric && !sets.empty() &&
      std::ranges::all_of(result.components, looks_symmetric)) {
    options.model = Model::symmetric;
    fit_sets(entries, searched, sets, monitor, result);
  }
}

}  // namespace

RecoverResult recover(const Hypergraph& hypergraph, const RecoverOptions& options) {
  check_hypergraph(hypergraph);
  require(options.model == Model::automatic || options.model == Model::hypergraph,
          "an edge list takes the hypergraph model only");
  return run_recovery(hypergraph.shape(), options, [&](Monitor& monitor, RecoverResult& result) {
    recover_node_sets(hypergraph, monitor, result);
  });
}

RecoverResult recover(const CoordinateTensor& tensor, const RecoverOptions& options) {
  check_coordinates(tensor);
  const Shape& shape = tensor.shape;
  const double cells = cells_of(shape);
  const bool full = is_nearly_full(tensor);
  const auto needs_dense = dense_option(options);
  const bool may_choose = options.model == Model::automatic && options.k.size() <= 1;
  if (options.model == Model::hypergraph ||
      (may_choose && (lists_subsets(tensor) || (!full && !needs_dense && is_triangular(tensor))))) {
    return run_recovery(shape, options, [&](Monitor& monitor, RecoverResult& result) {
      result.model_chosen = may_choose;
      const double copies = lists_every_order(tensor) ? factorial(std::ssize(shape)) : 1;
      recover_node_sets(fold(tensor, 1 / copies), monitor, result);
    });
  }
  if (full || needs_dense) {
    require(full || cells <= most_cells_on_request,
            "{} needs the dense array, which would have {:.3g} entries; the most is {:.3g}",
            needs_dense.value_or(""), cells, most_cells_on_request);
    return recover(expand(tensor).view, options);
  }
  return run_recovery(shape, options, [&](Monitor& monitor, RecoverResult& result) {
    recover_blocks(tensor, monitor, result);
  });
}

}  // namespace planted

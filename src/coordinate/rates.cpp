#include "coordinate/rates.hpp"

#include <algorithm>

namespace planted {
namespace {

constexpr double grid_step = 0.25;

/// The nodes of one mode that have one degree, and so one rate.
struct DegreeClass {
  Index degree = 0;
  double nodes = 0;
  double log_rate = 0;
};

struct ModeClasses {
  std::vector<DegreeClass> classes;  ///< By ascending degree, above 0.
  Index nodes = 0;
};

/// The law of a sum of log rates, on a grid.
struct GridLaw {
  double origin = 0;
  std::vector<double> shares = {1};
};

/// A class is shared between two points so as to keep its rate, which makes the grid exact wherever
/// edges are rare.
GridLaw law_of(const ModeClasses& mode) {
  const auto [low, high] = std::ranges::minmax(mode.classes, {}, &DegreeClass::log_rate);
  GridLaw law{.origin = low.log_rate};
  law.shares.assign(static_cast<Index>((high.log_rate - low.log_rate) / grid_step) + 2, 0);
  for (const DegreeClass& group : mode.classes) {
    const double place = (group.log_rate - law.origin) / grid_step;
    const auto below = static_cast<Index>(place);
    const double upper = std::expm1((place - below) * grid_step) / std::expm1(grid_step);
    law.shares[below] += (1 - upper) * group.nodes / mode.nodes;
    law.shares[below + 1] += upper * group.nodes / mode.nodes;
  }
  return law;
}

GridLaw sum_of(const GridLaw& left, const GridLaw& right) {
  GridLaw sum{left.origin + right.origin,
              std::vector<double>(left.shares.size() + right.shares.size() - 1)};
  for (std::size_t one = 0; one < left.shares.size(); ++one) {
    for (std::size_t other = 0; other < right.shares.size(); ++other) {
      sum.shares[one + other] += left.shares[one] * right.shares[other];
    }
  }
  return sum;
}

/// The log odds of an edge between a node of this rate and others drawn from the law.
double log_odds_with(double log_rate, const GridLaw& others) {
  constexpr double tiny = 1e-300;
  double present = tiny;
  double absent = tiny;
  double odds = std::exp(std::clamp(log_rate + others.origin, -700.0, 100.0));
  const double ratio = std::exp(grid_step);
  for (const double share : others.shares) {
    const double part = share / (1 + odds);
    absent += part;
    present += part * odds;
    odds = std::min(odds * ratio, 1e100);
  }
  return std::log(present / absent);
}

class LayerFit {
 public:
  LayerFit(std::vector<ModeClasses> modes, int arity) : modes_(std::move(modes)), arity_(arity) {}

  /// Rates in proportion to the degrees would do if no chance came near 1. Hubs do, and then the
  /// other nodes need higher rates.
  std::vector<ModeClasses> fit() && {
    constexpr int most_rounds = 25;
    for (ModeClasses& mode : modes_) {
      double total = 0;
      for (const DegreeClass& group : mode.classes) total += group.degree * group.nodes;
      // From rates that sum to 1 no chance is near 1, so the first round finds their scale.
      for (DegreeClass& group : mode.classes) group.log_rate = std::log(group.degree / total);
    }
    for (int round = 0; round < most_rounds; ++round) {
      double largest = 0;
      for (std::size_t mode = 0; mode < modes_.size(); ++mode) {
        largest = std::max(largest, update(mode, round == 0));
      }
      if (largest < 2e-3) break;
    }
    return std::move(modes_);
  }

 private:
  /// Returns the largest error in a node's log odds.
  double update(std::size_t mode, bool first) {
    GridLaw others;
    double cells = 1;
    for (std::size_t other = 0; other < modes_.size(); ++other) {
      const int own = other == mode ? 1 : 0;
      const GridLaw law = law_of(modes_[other]);
      for (int taken = own; taken < arity_; ++taken) others = sum_of(others, law);
      cells *= subset_count(std::max<Index>(modes_[other].nodes, arity_) - own, arity_ - own);
    }
    std::vector<DegreeClass>& classes = modes_[mode].classes;
    std::vector<double> errors(classes.size());
    double mean = 0;
    double total = 0;
    for (std::size_t at = 0; at < classes.size(); ++at) {
      const double degree = std::min<double>(classes[at].degree, cells - 0.25);
      errors[at] = std::log(degree / std::max(0.25, cells - degree)) -
                   log_odds_with(classes[at].log_rate, others);
      mean += errors[at] * degree * classes[at].nodes;
      total += degree * classes[at].nodes;
    }
    mean /= total;
    // What all nodes lack is shared among the nodes of an edge. The first round sets only that.
    double largest = first ? 1 : 0;
    for (std::size_t at = 0; at < classes.size(); ++at) {
      classes[at].log_rate +=
          (mean / arity_) + (first ? 0 : std::clamp(errors[at] - mean, -1., 1.));
      largest = std::max(largest, std::abs(errors[at]));
    }
    return largest;
  }

  std::vector<ModeClasses> modes_;
  int arity_;
};

ModeClasses classes_of(const EdgeSet& edges, std::span<const Index> degrees, int mode, int layer) {
  std::vector<Node> counts;
  for (Index node = edges.mode_starts[mode]; node < edges.mode_starts[mode + 1]; ++node) {
    const Index degree = degrees[(node * edges.layer_count()) + layer];
    if (degree >= std::ssize(counts)) counts.resize(degree + 1);
    ++counts[degree];
  }
  ModeClasses found;
  for (Index degree = 1; degree < std::ssize(counts); ++degree) {
    if (counts[degree] > 0) found.classes.push_back({degree, static_cast<double>(counts[degree])});
    found.nodes += counts[degree];
  }
  return found;
}

}  // namespace

std::vector<Index> count_degrees(const EdgeSet& edges) {
  const Index layers = edges.layer_count();
  std::vector<Index> degrees(edges.node_count() * layers);
  for (int layer = 0; layer < layers; ++layer) {
    for (Edge edge = edges.layers[layer].first; edge < edges.layers[layer].end; ++edge) {
      for (const Node node : edges.nodes_of(edge, layer)) ++degrees[(node * layers) + layer];
    }
  }
  return degrees;
}

void shrink_degrees(const EdgeSet& edges, std::span<Index> degrees) {
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    for (int mode = 0; mode < edges.modes(); ++mode) {
      const ModeClasses found = classes_of(edges, degrees, mode, layer);
      double mean = 0;
      double squares = 0;
      for (const DegreeClass& group : found.classes) {
        mean += group.nodes * group.degree / found.nodes;
        squares += group.nodes * group.degree * group.degree / found.nodes;
      }
      const double variance = squares - (mean * mean);
      const double kept = variance > mean ? 1 - (mean / variance) : 0;
      for (Index node = edges.mode_starts[mode]; node < edges.mode_starts[mode + 1]; ++node) {
        Index& degree = degrees[(node * edges.layer_count()) + layer];
        if (degree > 0) degree = std::llround(mean + (kept * (degree - mean)));
      }
    }
  }
}

std::vector<float> fit_log_rates(const EdgeSet& edges, std::span<const Index> degrees) {
  // A node without an edge in a layer gets a rate well below the others'.
  constexpr double absent_gap = 3;
  std::vector<float> log_rates(degrees.size());
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    std::vector<ModeClasses> modes(edges.modes());
    for (int mode = 0; mode < edges.modes(); ++mode) {
      modes[mode] = classes_of(edges, degrees, mode, layer);
    }
    if (modes[0].nodes == 0) continue;
    modes = LayerFit(std::move(modes), edges.arity(layer)).fit();
    for (int mode = 0; mode < edges.modes(); ++mode) {
      const std::vector<DegreeClass>& classes = modes[mode].classes;
      std::vector<float> by_degree(classes.back().degree + 1, classes[0].log_rate - absent_gap);
      for (const DegreeClass& group : classes) by_degree[group.degree] = group.log_rate;
      for (Index node = edges.mode_starts[mode]; node < edges.mode_starts[mode + 1]; ++node) {
        const Index place = (node * edges.layer_count()) + layer;
        log_rates[place] = by_degree[degrees[place]];
      }
    }
  }
  return log_rates;
}

}  // namespace planted

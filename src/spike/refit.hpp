#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "spike/power.hpp"
#include "spike/problem.hpp"

namespace planted {

enum class Supports {
  kept,
  overlapping,  ///< Those that another spike's weights bear on are chosen again, at their sizes.
  moved,        ///< All are chosen again, at their sizes.
  resized,      ///< All are chosen again, and so are their sizes.
};

struct RefitRule {
  Supports supports;
  double sigma;             ///< Of the noise in an entry.
  double known_share = 1;   ///< Of the entries. The others follow the fit.
  double tolerance = 1e-3;  ///< Stop once the spikes move by less than this many sigma in a sweep.
  double least_progress = 0;  ///< Or once a dozen move their sum by less than this many.
  int most_sweeps = 1000;
  Monitor* monitor;
  /// Called at least once a sweep, for an array that depends on the fit.
  std::function<void(std::span<const Spike>)> before_update = {};
};

/// Fits the sum of the spikes to an array by least squares, one factor at a time. The problem's k
/// is not used. This finds a local optimum.
std::vector<Spike> refit(const Gradient& gradient, const SpikeProblem& problem,
                         std::vector<Spike> spikes, const RefitRule& rule);

/// Whether the spikes largely cancel each other. Least squares can then make them grow without end,
/// and none means anything alone.
bool cancel_out(std::span<const Spike> spikes, int order);

}  // namespace planted

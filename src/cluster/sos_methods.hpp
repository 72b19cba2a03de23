#pragma once

#include <cstdint>
#include <vector>

#include "core/dense.hpp"
#include "core/monitor.hpp"
#include "planted/tensor.hpp"

// Clustering by rounding a pseudoexpectation over the large sets with bounded moments.
namespace planted {

struct SosTask {
  Matrix points;  ///< One per row, finite, in any units and at any distance from the origin.
  /// The fast search's labels, with -1 for its outliers. They only set the program's constants.
  std::vector<int> pilot;
  int k;
  int moment;
  std::uint64_t seed;
};

struct SosRounding {
  std::vector<Index> rows;  ///< The points that were in the program, ascending.
  std::vector<int> labels;  ///< Of those, from 0 to k - 1, or -1 for an outlier.
  Matrix comembership;      ///< The pseudoexpectation of w w' over those.
  double size;              ///< N.
  double bound;             ///< b or beta, for data of unit noise.
  Index steps;
  bool converged;
};

/// The pairwise program, on at most 600 of the points. Even a small task loses some if its pilot
/// clusters differ much in size.
SosRounding round_pairwise(const SosTask& task, Monitor& monitor);

/// Throws InputError, naming the other method, if Hopkins' program would be too large.
void check_literal_size(Index points, int moment);

/// Hopkins' program as published, on all the points.
SosRounding round_literal(const SosTask& task, Monitor& monitor);

}  // namespace planted

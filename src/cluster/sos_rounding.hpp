#pragma once

#include "cluster/sos_methods.hpp"

// What the two programs share. Each point is a row, and the label -1 means no cluster.
namespace planted {

/// A bound is this many times what the sets that it must admit would need.
inline constexpr double sos_slack = 1.05;

/// Throws InputError unless k and the pilot suit the points.
void check_sos_task(const SosTask& task);

/// Between every two points.
Matrix pair_squares(const Matrix& points);

/// One row for each label; 0 for one that is unused.
Matrix means_by_label(const Matrix& points, const std::vector<int>& labels, int k);

/// Takes the label from each point that is further from its cluster's median than Gaussian noise
/// of that cluster's own scale, or of unit scale, would plausibly put it.
void unlabel_strays(const Matrix& points, std::vector<int>& labels, int k);

/// Runs k-means on the expected centre of the set around each point that the sets use, and gives
/// every point the label of the nearest of the resulting means.
std::vector<int> round_comembership(const Matrix& comembership, const Matrix& points, int k,
                                    std::uint64_t seed);

}  // namespace planted

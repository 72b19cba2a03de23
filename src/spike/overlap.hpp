#pragma once

#include <vector>

// Sharing out what overlapping components explain, so that nothing is counted twice.
namespace planted {

using SmallMatrix = std::vector<std::vector<double>>;

/// The lower triangular L with L L' equal to the vectors' inner products, of which the lower
/// triangle is read. A vector in the span of those before it has a zero column. The squared
/// diagonal is each vector's squared distance from that span.
SmallMatrix orthogonalise(SmallMatrix inner_products);

/// How far each vector in turn lowers the least squared error of a fit to a target, given their
/// inner products with it.
std::vector<double> gains_in_turn(const SmallMatrix& inner_products, std::vector<double> target);

}  // namespace planted

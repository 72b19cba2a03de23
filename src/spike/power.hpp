#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "spike/problem.hpp"
#include "tensor/residual.hpp"
#include "tensor/table.hpp"

// Truncated power iteration, and plain power iteration on a support.
namespace planted {

/// Contracts the array with the factors in every mode but one factor's, and returns the entries at
/// `indices`, or all of them if that is empty. The symmetric model contracts Sym(Y).
using Gradient = std::function<std::vector<double>(std::span<const Factor> factors, int factor,
                                                   std::span<const Index> indices)>;

/// Fast, and as precise as the table.
Gradient gradient_of(const Table& table);
/// In double, from the array itself.
Gradient gradient_of(const Residual& residual);

/// The mean of the contractions that leave each mode free, which is the contraction of Sym(Y).
std::vector<double> mean_over_modes(int order,
                                    const std::function<std::vector<double>(int)>& contract);

struct ClimbRule {
  bool flat = false;          ///< Keep all weights of one magnitude.
  bool keep_support = false;  ///< Fit the weights only.
  double tolerance = 1e-3;    ///< Stop once the supports stay and every 1 - cosine is below this.
  int most_rounds = 30;
  Monitor* monitor;  ///< Can stop a slow climb, though not before its first round.
};

/// What a round costs, in cells read. Choosing among an index's scores costs as much as several.
double cells_per_round(const SpikeProblem& problem, bool keep_support);

/// Climbs from a start of any size and scale to a k-sparse spike, never losing merit after the
/// first round. The strength is the value at the returned factors.
Spike climb(const Gradient& gradient, const SpikeProblem& problem, std::vector<Factor> start,
            const ClimbRule& rule);

/// <Y, u_1 (x) ... (x) u_p>.
double value_at(const Gradient& gradient, std::span<const Factor> factors);

}  // namespace planted

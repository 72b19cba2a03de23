#pragma once

#include <optional>

#include "planted/limits.hpp"
#include "spike/problem.hpp"

// The closed forms, as strengths over sigma. docs/limits.md says where each comes from.
namespace planted {

/// The all-or-nothing limit sqrt(2 ln K), for K different flat spikes of one strength.
double all_or_nothing_limit(const SpikeProblem& problem);

// The rest are for the symmetric model.

FanoBound fano_bound(const SpikeProblem& problem, std::optional<double> snr = {});

/// Theorem 3, where it applies.
std::optional<double> low_degree_closed_form(const SpikeProblem& problem, int degree);

/// Theorems 1 and 2, with flatness and ratio as in LimitsOptions.
Guarantees guarantees_for(const SpikeProblem& problem, Index t, double flatness = 1,
                          double ratio = 1);

}  // namespace planted

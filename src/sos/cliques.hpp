#pragma once

#include <vector>

#include "sos/model.hpp"

namespace planted {

/// Sets of variables, each ascending. What one shares with those before it lies in a single one.
using Cliques = std::vector<std::vector<int>>;

Cliques one_clique(const WorkingModel& model);

/// Each term of the objective, and each constraint, lies within one of them.
Cliques sparse_cliques(const WorkingModel& model);

/// The number of monomials of the clique up to the degree, counting any that are zero.
double monomial_count(const WorkingModel& model, const std::vector<int>& clique, int degree);

}  // namespace planted

#pragma once

#include "planted/problem.hpp"

// The parts of validate(), which throw InputError.
namespace planted {

void check_shape(const Constraint& constraint);

/// The polynomial may use only the first `count` variables.
void check_variables(const Polynomial& polynomial, std::size_t count);

}  // namespace planted

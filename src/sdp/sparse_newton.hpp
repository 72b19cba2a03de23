#pragma once

#include "sdp/csdp.hpp"

// An interior-point method for programs of many small blocks, such as a chain of cliques. Their
// Newton systems are sparse, which CSDP cannot use: its steps cost the cube of the moments.
namespace planted {

/// Seconds on a nominal core; infinite for a program that the method does not suit.
double sparse_newton_work(const Program& program);

/// Its x is the program's y.
InteriorPoint solve_by_sparse_newton(const Program& program, double tolerance, Monitor& monitor);

}  // namespace planted

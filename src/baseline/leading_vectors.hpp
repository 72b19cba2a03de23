#pragma once

#include <span>
#include <vector>

#include "core/eigenvector.hpp"
#include "core/monitor.hpp"
#include "tensor/fibres.hpp"

// Leading vectors of a matrix of floats, up to scale. Out of time, they are rough.
namespace planted {

/// The fibres' rows from `first_row` on.
struct RowMatrix {
  const Fibres& fibres;
  Index first_row = 0;

  [[nodiscard]] Index rows() const { return fibres.rows() - first_row; }
  [[nodiscard]] std::vector<double> times(std::span<const double> vector) const;
};

/// Of the algebraically largest eigenvalue.
std::vector<double> highest_eigenvector(const SymmetricOperator& matrix, Monitor& monitor);

/// The right one.
std::vector<double> leading_singular_vector(const RowMatrix& matrix, Monitor& monitor);

/// Of a symmetric matrix, for the largest sign * eigenvalue, or the largest magnitude at sign 0.
std::vector<double> leading_eigenvector(const RowMatrix& matrix, int sign, Monitor& monitor);

}  // namespace planted

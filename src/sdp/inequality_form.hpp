#pragma once

#include <optional>
#include <string>

#include "sdp/program.hpp"

namespace planted {

/// A program without its equalities, as interior-point codes take it: minimise cost . x + offset
/// subject to constant + generators x being positive semidefinite. A norm takes one more block,
/// [t z'; z t I], and the last entry of x for t.
struct InequalityForm {
  Blocks blocks;
  Vector constant;
  Eigen::SparseMatrix<double> generators;
  Vector cost;
  double offset = 0;
  Vector particular;  ///< y = particular + kernel x.
  Sparse kernel;
  std::vector<int> kept;       ///< The entries of y that are those of x.
  std::vector<int> norm_rows;  ///< Those that make up z.
};

/// Nothing if the equalities contradict one another.
std::optional<InequalityForm> inequality_form(const Program& program);

struct BlockCell {
  int block;
  int row;
  int column;
};

/// What each packed place is.
std::vector<BlockCell> cells_of(const Blocks& blocks);

/// In the sparse SDPA format, with the objective times `scale`.
std::string sdpa_text(const InequalityForm& form, double scale, std::string_view comment);

}  // namespace planted

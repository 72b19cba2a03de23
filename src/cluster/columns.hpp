#pragma once

#include "cluster/sample.hpp"

namespace planted {

/// The columns that a model is on: none is constant, or a combination of the others.
struct ModelColumns {
  std::vector<Index> places;  ///< In the table.
  Vector origin;              ///< Their medians.
  ColumnScales scales;        ///< About those.
};

/// From a sample of the table's rows. Throws InputError if no column can be used.
ModelColumns choose_model_columns(const Matrix& points);

/// check_value() for each cell. The rows and columns are the cells' places in the table.
void check_values(const Matrix& points, std::span<const Index> rows,
                  std::span<const Index> columns);

}  // namespace planted

#pragma once

#include "io/table_layout.hpp"
#include "planted/coordinate_files.hpp"

// Tables with a row for each cell of an array, such as gene, tissue, time, value.
namespace planted {

struct LongReading {
  std::optional<RecoverInput> array = {};
  /// Why it is not read so, though it looks like a long table. Empty if it does not.
  std::string doubt = {};
};

/// Throws InputError for a fault in what is clearly a long table, or is `vouched` to be one.
LongReading read_long_table(const TableLayout& layout, const TableOptions& options, bool vouched);

}  // namespace planted

#pragma once

#include <span>

#include "core/rows.hpp"
#include "planted/certify.hpp"

namespace planted {

struct Census {
  Partition partition;
  std::vector<int> whole_labels;  ///< With -1 also for rows that have a missing cell or no weight.
  bool is_plain = true;           ///< There are no such rows, and no weights.
};

/// The labels are below k. Throws InputError for a value that is too large.
Census census_of(const Rows& table, std::span<const int> labels, int k,
                 std::span<const double> weights);

}  // namespace planted

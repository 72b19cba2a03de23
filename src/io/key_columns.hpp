#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/cells.hpp"
#include "planted/tensor.hpp"

namespace planted {

/// A column that may index a mode of a long table. Its levels are its different cells.
struct KeyColumn {
  Index position = 0;
  std::vector<std::string> levels = {};
  std::vector<std::uint32_t> codes = {};  ///< Each row's level.
  bool numeric = false;                   ///< Whether every level is a number, or missing.
  bool has_fractions = false;

  [[nodiscard]] Index size() const { return std::ssize(levels); }

  /// `renamed` holds the new code of each old one.
  void recode(std::span<const std::uint32_t> renamed, std::vector<std::string> new_levels);
  /// Numbers go in ascending order. 1 and 1.0 are one level, but the codes 250.1 and 250.10 are
  /// two.
  void sort_if_numeric(NumberStyle style, std::vector<std::string>& remarks);
  /// As a subject settles its group.
  [[nodiscard]] bool settles(const KeyColumn& other) const;
};

/// Gives two columns that mostly hold the same words one list of them, so that the array is square.
bool share_levels(KeyColumn& first, KeyColumn& second, bool may_grow);

/// The positions of the most columns that tell the rows apart, are all needed for that, and span a
/// grid that the rows half fill. Empty if there are none.
std::vector<Index> grid_columns(std::span<const KeyColumn> keys);

}  // namespace planted

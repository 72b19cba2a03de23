#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/file_access.hpp"
#include "planted/coordinates.hpp"

// From the entries as a file stores them to the library's arrays. Everything throws InputError.
namespace planted {

struct EntryType {
  char kind = 'f';  ///< NumPy's letters: b, i, u or f.
  std::size_t size = sizeof(double);
  bool big_endian = false;

  [[nodiscard]] bool is_real() const;
};

/// Of a shape of any order, perhaps with no cells. Throws if offsets could overflow.
Index count_cells(const Shape& shape);

/// Throws with the numbers unless the array fits in memory.
void check_array_fits(const Shape& shape, std::size_t bytes_per_cell);

/// Uses the bytes in place if it can. Integers become float64, and float16 becomes float32.
Tensor decode_entries(const MappedFile& entries, EntryType type, const Shape& shape, Layout layout);

/// In memory order.
std::vector<double> entries_of(const Tensor& array);

/// A matrix in which the entries of slice j of `outer_mode` are those from starts[j] to
/// starts[j + 1], and `inner` holds their other index.
CoordinateTensor from_compressed(const Shape& shape, int outer_mode, std::span<const double> starts,
                                 std::span<const double> inner, std::vector<double> values);

/// One list of indices per mode.
CoordinateTensor from_indices(const Shape& shape, std::span<const std::span<const double>> indices,
                              std::vector<double> values);

/// One of the things in a file that holds several.
struct NamedArray {
  std::string name;
  Shape shape = {};
  bool numeric = true;
};

/// The place of the one called `variable`, or else of the only numeric one.
std::size_t choose_array(std::span<const NamedArray> arrays,
                         const std::optional<std::string>& variable);

}  // namespace planted

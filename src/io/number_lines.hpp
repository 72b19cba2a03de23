#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/file_access.hpp"
#include "planted/coordinates.hpp"

// What .tns and Matrix Market files share. Everything throws InputError.
namespace planted {

inline constexpr std::string_view counts_from_one =
    "indices in the file start at 1; results count from 0";

/// Lines of numbers, between blank lines and comments.
class NumberLines {
 public:
  NumberLines(std::string_view whole, std::string_view part)
      : whole_(whole), at_(part.data()), end_(part.data() + part.size()) {}

  /// The next line's numbers, which last until the next call. Empty at the end.
  std::span<const double> next();

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  [[noreturn]] void fail(std::string_view problem) const;
  [[nodiscard]] std::uint32_t whole_number(double value) const;

  /// All that remain, however they are parted into lines.
  std::vector<double> remaining();

 private:
  double number();

  std::string_view whole_;
  const char* at_;
  const char* end_;
  std::vector<double> numbers_;
};

/// A line per entry, with the indices as they are in the file. Without values, each is 1.
CoordinateTensor parse_listed_entries(const MappedFile& file, std::string_view body,
                                      std::size_t order, bool has_values = true);

void check_entry_count(const CoordinateTensor& tensor, double declared);

/// Takes `base` from every index, and makes the shape the least that holds them, or the declared.
void settle_indices(CoordinateTensor& tensor, std::uint32_t base, const Shape& declared);

/// The first index varies fastest.
Tensor from_columns(const Shape& shape, std::vector<double> entries);

}  // namespace planted

// FROSTT's .tns: a line per entry, of its indices and then its value. Tensor Toolbox puts a
// keyword, the order and the shape first, and for `sptensor` the number of entries. Other tools put
// only the order, perhaps with that number, and then the shape.
#include <algorithm>
#include <cmath>

#include "io/coordinate_text.hpp"
#include "io/number_lines.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

constexpr std::string_view tns_blanks = " \t\r\n";

std::string_view first_word(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(tns_blanks)));
  return text.substr(0, text.find_first_of(tns_blanks));
}

RecoverInput counted_from_zero(CoordinateTensor tensor, const Shape& declared) {
  require(!tensor.values.empty(), "it has no entries");
  const std::uint32_t base = std::ranges::min(tensor.indices) == 0 ? 0 : 1;
  settle_indices(tensor, base, declared);
  if (declared.empty() && lists_subsets(tensor))
    std::ranges::fill(tensor.shape, Index{tensor.shape.back()});
  RecoverInput input{.data = std::move(tensor), .format = "tns"};
  if (base == 1) input.remarks.emplace_back(counts_from_one);
  return input;
}

RecoverInput listed_tensor(const MappedFile& file, std::string_view body, std::size_t order,
                           const Shape& declared, const std::optional<double>& declared_count) {
  check_shape(Shape(order, 1));
  CoordinateTensor tensor = parse_listed_entries(file, body, order);
  if (declared_count) check_entry_count(tensor, *declared_count);
  return counted_from_zero(std::move(tensor), declared);
}

double lone_number(NumberLines& lines, std::string_view meaning) {
  const auto numbers = lines.next();
  if (numbers.size() != 1) lines.fail(fmt::format("should give the {}", meaning));
  return numbers[0];
}

Shape declared_shape(NumberLines& lines, double order) {
  Shape shape;
  for (const double side : lines.next()) shape.push_back(lines.whole_number(side));
  if (shape.empty() || static_cast<double>(shape.size()) != order)
    lines.fail(fmt::format("should give {} sizes", order));
  return shape;
}

RecoverInput toolbox_tensor(const MappedFile& file, std::string_view keyword) {
  require(keyword != "ktensor", "it holds a Kruskal tensor's factors; export full(tensor)");
  NumberLines lines(file.bytes, {keyword.end(), file.bytes.end()});
  const Shape shape = declared_shape(lines, lone_number(lines, "order"));
  if (keyword == "sptensor") {
    const double count = lone_number(lines, "number of entries");
    return listed_tensor(file, lines.rest(), shape.size(), shape, count);
  }
  RecoverInput input{.data = from_columns(shape, lines.remaining()), .format = "tns"};
  if (keyword == "matrix") input.remarks.emplace_back("read by columns, as MATLAB writes it");
  return input;
}

}  // namespace

bool has_toolbox_header(std::string_view text) {
  const std::string_view keyword = first_word(text);
  if (keyword != "sptensor" && keyword != "tensor" && keyword != "matrix" && keyword != "ktensor")
    return false;
  // A table could have such a word for its title, but not the order alone on the next line.
  const std::string_view order = first_word({keyword.end(), text.end()});
  const std::string_view after(order.end(), text.end());
  const std::size_t next = after.find_first_not_of(" \t");
  return order.size() == 1 && order[0] > '0' && order[0] <= '9' &&
         after.find_first_of("\r\n") == next;
}

RecoverInput coordinates_of_rows(const Tensor& rows) {
  const Index width = rows.view.shape[1];
  CoordinateTensor tensor{.shape = Shape(width - 1, 1)};
  check_shape(tensor.shape);
  const double* cell = std::get<const double*>(rows.view.data);
  for (Index row = 0; row < rows.view.shape[0]; ++row) {
    for (const double* value = cell + width - 1; cell < value; ++cell) {
      require(*cell >= 0 && *cell < 0x1p32 && *cell == std::floor(*cell),
              "row {} has the index {}; it must be a whole number from 0 to 2^32 - 1", row, *cell);
      tensor.indices.push_back(static_cast<std::uint32_t>(*cell));
    }
    tensor.values.push_back(*cell++);
  }
  return counted_from_zero(std::move(tensor), {});
}

RecoverInput parse_tns(const MappedFile& file) {
  if (has_toolbox_header(file.bytes)) return toolbox_tensor(file, first_word(file.bytes));
  NumberLines lines(file.bytes, file.bytes);
  const auto opening = lines.next();
  require(!opening.empty(), "it has no entries");
  if (opening.size() > min_order)
    return listed_tensor(file, file.bytes, opening.size() - 1, {}, {});
  const double order = opening[0];
  std::optional<double> count;
  if (opening.size() > 1) count = opening[1];
  if (order < min_order || order > max_order) lines.fail("needs at least two indices and a value");
  const Shape shape = declared_shape(lines, order);
  return listed_tensor(file, lines.rest(), shape.size(), shape, count);
}

}  // namespace planted

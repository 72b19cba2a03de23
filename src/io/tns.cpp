// FROSTT's .tns: a line per entry, of its indices and then its value. Tensor Toolbox puts a
// keyword, the order and the shape first, and for `sptensor` the number of entries.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "io/cells.hpp"
#include "io/coordinate_text.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// Lines of numbers, between blank lines and comments.
class NumberLines {
 public:
  NumberLines(std::string_view whole, std::string_view part)
      : whole_(whole), at_(part.data()), end_(part.data() + part.size()) {}

  /// The next line's numbers, which last until the next call. Empty at the end.
  std::span<const double> next() {
    std::size_t count = 0;
    while (at_ < end_) {
      if (ends_line(*at_) && count > 0) break;
      if (*at_ == '#' || *at_ == '%') {
        at_ = std::find_if(at_, end_, ends_line);
      } else if (is_gap(*at_)) {
        ++at_;
      } else {
        if (count == numbers_.size()) fail(fmt::format("has more than {} indices", max_order));
        numbers_[count++] = number();
      }
    }
    return std::span(numbers_).first(count);
  }

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

  [[noreturn]] void fail(std::string_view problem) const {
    reject("line {} {}", 1 + std::count(whole_.begin(), at_, '\n'), problem);
  }

  [[nodiscard]] std::uint32_t whole_number(double value) const {
    const bool fits = value >= 0 && value <= std::numeric_limits<std::uint32_t>::max();
    if (fits && static_cast<std::uint32_t>(value) == value) return value;
    fail(fmt::format("has {} where a whole number from 0 to 2^32 - 1 is needed", value));
  }

 private:
  static bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }
  static bool is_gap(char letter) { return letter == ' ' || letter == '\t' || ends_line(letter); }

  double number() {
    double value = 0;
    const auto [end, error] = fast_float::from_chars(at_ + (*at_ == '+' ? 1 : 0), end_, value);
    if (error != std::errc() || (end < end_ && !is_gap(*end) && *end != '#')) {
      fail(fmt::format("has {}; a .tns file holds numbers between spaces or tabs",
                       cited({at_, std::find_if(at_, end_, is_gap)})));
    }
    at_ = end;
    return value;
  }

  std::string_view whole_;
  const char* at_;
  const char* end_;
  std::array<double, max_order + 1> numbers_{};
};

/// Indices are as in the file.
CoordinateTensor parse_entries(NumberLines lines, std::size_t order) {
  CoordinateTensor part;
  for (auto numbers = lines.next(); !numbers.empty(); numbers = lines.next()) {
    if (numbers.size() != order + 1) {
      lines.fail(fmt::format("has {} numbers, but an entry has {} indices and a value",
                             numbers.size(), order));
    }
    for (const double index : numbers.first(order))
      part.indices.push_back(lines.whole_number(index));
    if (std::isinf(numbers.back())) lines.fail("has an infinite value");
    part.values.push_back(numbers.back());
  }
  return part;
}

CoordinateTensor parse_body(const MappedFile& file, std::string_view body, std::size_t order) {
  constexpr std::size_t piece_size = 1U << 20U;
  std::vector<std::string_view> pieces;
  for (; !body.empty(); body.remove_prefix(pieces.back().size())) {
    pieces.push_back(body.substr(0, body.find_first_of("\r\n", piece_size)));
  }
  std::vector<CoordinateTensor> parts(pieces.size());
  std::vector<std::string> faults(pieces.size());
  parallel_for(std::ssize(pieces), [&](Index piece) {
    try {
      parts[piece] = parse_entries({file.bytes, pieces[piece]}, order);
    } catch (const InputError& error) {
      faults[piece] = error.what();
    }
    file.release(pieces[piece]);
  });
  std::size_t count = 0;
  for (std::size_t piece = 0; piece < parts.size(); ++piece) {
    require(faults[piece].empty(), "{}", faults[piece]);
    count += parts[piece].values.size();
  }
  require(count > 0, "it has no entries");
  CoordinateTensor tensor{.shape = Shape(order)};
  tensor.indices.reserve(count * order);
  tensor.values.reserve(count);
  for (CoordinateTensor& part : parts) {
    tensor.indices.insert(tensor.indices.end(), part.indices.begin(), part.indices.end());
    tensor.values.insert(tensor.values.end(), part.values.begin(), part.values.end());
    part = {};
  }
  return tensor;
}

/// Makes the indices count from 0, and finds the least shape that holds them.
RecoverInput counted_from_zero(CoordinateTensor tensor, const Shape& declared) {
  const std::uint32_t base = std::ranges::min(tensor.indices) == 0 ? 0 : 1;
  Shape& shape = tensor.shape;
  for (std::size_t at = 0; at < tensor.indices.size();) {
    for (Index& side : shape) {
      tensor.indices[at] -= base;
      side = std::max(side, Index{tensor.indices[at++]} + 1);
    }
  }
  if (!declared.empty()) {
    require(std::ranges::equal(shape, declared, std::less_equal()),
            "its entries span {}, but it declares the shape {}", describe(shape),
            describe(declared));
    shape = declared;
  } else if (lists_subsets(tensor)) {
    std::ranges::fill(shape, Index{shape.back()});
  }
  RecoverInput input{std::move(tensor)};
  if (base == 1) input.remarks.emplace_back("indices in the file start at 1; results count from 0");
  return input;
}

Shape declared_shape(NumberLines& lines) {
  const auto first = lines.next();
  if (first.size() != 1) lines.fail("should give the order");
  const std::size_t order = lines.whole_number(first[0]);
  Shape shape;
  for (const double side : lines.next()) shape.push_back(lines.whole_number(side));
  if (shape.size() != order) lines.fail(fmt::format("should give {} sizes", order));
  check_shape(Shape(order, 1));
  return shape;
}

/// The first index varies fastest.
RecoverInput parse_full(NumberLines lines) {
  const Shape shape = declared_shape(lines);
  const Index cells = Geometry(shape, Layout::fortran).cells();
  const auto values = std::make_shared<std::vector<double>>();
  for (auto numbers = lines.next(); !numbers.empty(); numbers = lines.next()) {
    values->insert(values->end(), numbers.begin(), numbers.end());
  }
  require(std::ssize(*values) == cells, "it declares the shape {}, but has {} entries",
          describe(shape), values->size());
  return {Tensor{{static_cast<const double*>(values->data()), shape, Layout::fortran}, values}};
}

}  // namespace

RecoverInput parse_tns(const MappedFile& file) {
  const std::string_view text =
      file.bytes.substr(std::min(file.bytes.size(), file.bytes.find_first_not_of(" \t\r\n")));
  const std::string_view keyword = text.substr(0, text.find_first_of(" \t\r\n"));
  NumberLines after_keyword(file.bytes, text.substr(keyword.size()));
  if (keyword == "tensor") return parse_full(after_keyword);
  if (keyword == "sptensor") {
    const Shape shape = declared_shape(after_keyword);
    const auto numbers = after_keyword.next();
    if (numbers.size() != 1) after_keyword.fail("should give the number of entries");
    CoordinateTensor tensor = parse_body(file, after_keyword.rest(), shape.size());
    require(static_cast<double>(tensor.values.size()) == numbers[0],
            "it declares {} entries, but has {}", numbers[0], tensor.values.size());
    return counted_from_zero(std::move(tensor), shape);
  }
  NumberLines lines(file.bytes, text);
  const std::size_t width = lines.next().size();
  require(width > 0, "it has no entries");
  if (width <= min_order) lines.fail("needs at least two indices and a value");
  return counted_from_zero(parse_body(file, text, width - 1), {});
}

}  // namespace planted

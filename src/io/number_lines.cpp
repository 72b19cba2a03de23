#include "io/number_lines.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "io/cells.hpp"
#include "io/entries.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

bool parts_numbers(char letter) { return letter == ' ' || letter == '\t' || is_line_end(letter); }

CoordinateTensor parse_some_entries(NumberLines lines, std::size_t order, bool has_values) {
  CoordinateTensor part;
  for (auto numbers = lines.next(); !numbers.empty(); numbers = lines.next()) {
    if (numbers.size() != order + (has_values ? 1 : 0)) {
      lines.fail(fmt::format("has {} numbers, but an entry has {} indices and {} value",
                             numbers.size(), order, has_values ? "a" : "no"));
    }
    for (const double index : numbers.first(order))
      part.indices.push_back(lines.whole_number(index));
    part.values.push_back(has_values ? numbers.back() : 1);
  }
  return part;
}

}  // namespace

std::span<const double> NumberLines::next() {
  numbers_.clear();
  while (at_ < end_) {
    if (is_line_end(*at_) && !numbers_.empty()) break;
    if (*at_ == '#' || *at_ == '%') {
      at_ = std::find_if(at_, end_, is_line_end);
    } else if (parts_numbers(*at_)) {
      ++at_;
    } else {
      numbers_.push_back(number());
    }
  }
  return numbers_;
}

void NumberLines::fail(std::string_view problem) const {
  reject("line {} {}", count_lines(whole_.substr(0, at_ - whole_.data() + 1)), problem);
}

std::uint32_t NumberLines::whole_number(double value) const {
  const bool fits = value >= 0 && value <= std::numeric_limits<std::uint32_t>::max();
  if (fits && static_cast<std::uint32_t>(value) == value) return value;
  fail(fmt::format("has {} where a whole number from 0 to 2^32 - 1 is needed", value));
}

std::vector<double> NumberLines::remaining() {
  std::vector<double> all;
  for (auto numbers = next(); !numbers.empty(); numbers = next())
    all.insert(all.end(), numbers.begin(), numbers.end());
  return all;
}

double NumberLines::number() {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(at_ + (*at_ == '+' ? 1 : 0), end_, value);
  if (error != std::errc() || (end < end_ && !parts_numbers(*end) && *end != '#')) {
    fail(fmt::format("has {}, where numbers between spaces or tabs are needed",
                     cited({at_, std::find_if(at_, end_, parts_numbers)})));
  }
  if (std::isinf(value)) fail("has an infinite value");
  at_ = end;
  return value;
}

CoordinateTensor parse_listed_entries(const MappedFile& file, std::string_view body,
                                      std::size_t order, bool has_values) {
  constexpr std::size_t piece_size = 1U << 20U;
  std::vector<std::string_view> pieces;
  for (; !body.empty(); body.remove_prefix(pieces.back().size())) {
    pieces.push_back(body.substr(0, body.find_first_of("\r\n", piece_size)));
  }
  std::vector<CoordinateTensor> parts(pieces.size());
  std::vector<std::string> faults(pieces.size());
  parallel_for(std::ssize(pieces), [&](Index piece) {
    try {
      parts[piece] = parse_some_entries({file.bytes, pieces[piece]}, order, has_values);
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

void check_entry_count(const CoordinateTensor& tensor, double declared) {
  require(static_cast<double>(tensor.values.size()) == declared,
          "it declares {} entries, but has {}", declared, tensor.values.size());
}

void settle_indices(CoordinateTensor& tensor, std::uint32_t base, const Shape& declared) {
  Shape& shape = tensor.shape;
  for (std::size_t at = 0; at < tensor.indices.size();) {
    for (Index& side : shape) {
      require(tensor.indices[at] >= base, "it has the index 0, but its indices start at 1");
      tensor.indices[at] -= base;
      side = std::max(side, Index{tensor.indices[at++]} + 1);
    }
  }
  if (declared.empty()) return;
  require(std::ranges::equal(shape, declared, std::less_equal()),
          "its entries span {}, but it declares the shape {}", describe(shape), describe(declared));
  shape = declared;
}

Tensor from_columns(const Shape& shape, std::vector<double> entries) {
  require(std::ssize(entries) == count_cells(shape), "it declares the shape {}, but has {} entries",
          describe(shape), entries.size());
  const auto kept = std::make_shared<const std::vector<double>>(std::move(entries));
  return {{kept->data(), shape, Layout::fortran}, kept};
}

}  // namespace planted

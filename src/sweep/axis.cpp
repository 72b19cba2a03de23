#include "sweep/axis.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <limits>

#include "core/require.hpp"
#include "io/cells.hpp"

namespace planted {
namespace {

constexpr std::size_t most_axis_values = 10'000;

std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = text.find(separator, begin);
    parts.push_back(trimmed(text.substr(begin, end - begin)));
  }
  return parts;
}

double axis_number(std::string_view word) {
  const double value = parse_cell(trimmed(word), {}).value_or(NAN);
  require(std::isfinite(value), "{} is not a number", cited(word));
  return value;
}

std::string spelt_as(AxisKind kind, double value) {
  require(kind == AxisKind::number || (value >= 0 && value <= std::numeric_limits<int>::max() &&
                                       value == std::floor(value)),
          "{} is not a whole number from 0 to {}", value, std::numeric_limits<int>::max());
  return spelt(value);
}

/// FROM:TO, FROM:TO:STEP or FROM:TO:xFACTOR.
std::vector<std::string> expand_range(AxisKind kind, std::string_view range) {
  std::vector<std::string_view> parts = split_at(range, ':');
  if (parts.size() == 2) parts.emplace_back("1");
  require(parts.size() == 3, "{} is not FROM:TO:STEP or FROM:TO:xFACTOR", cited(range));
  const bool multiplies = parts[2].starts_with('x');
  const double from = axis_number(parts[0]);
  const double to = axis_number(parts[1]);
  const double step = axis_number(parts[2].substr(multiplies ? 1 : 0));
  require(from <= to && (multiplies ? from > 0 && step > 1 : step > 0),
          "the range {} does not rise", cited(range));
  const double steps =
      1e-9 + (multiplies ? std::log(to / from) / std::log(step) : (to - from) / step);
  require(steps < most_axis_values, "the range {} has more than {} values", cited(range),
          most_axis_values);
  std::vector<std::string> values;
  for (int taken = 0; taken <= steps; ++taken) {
    double value = multiplies ? from * std::pow(step, taken) : from + (step * taken);
    if (multiplies && kind != AxisKind::number) value = std::round(value);
    // Tenths then add up as they do on paper, and powers are short and alike on every machine.
    const int digits = multiplies && kind == AxisKind::number ? 5 : 12;
    if (std::abs(value) < 1e-12 * std::abs(from)) value = 0;
    values.push_back(spelt_as(kind, axis_number(fmt::format("{:.{}g}", value, digits))));
  }
  return values;
}

std::vector<std::string> expand_item(const SweepAxis& axis, std::string_view item) {
  if (std::ranges::count(axis.words, item) > 0) return {std::string(item)};
  require(axis.kind != AxisKind::word, "{} is not one of {}", cited(item),
          fmt::join(axis.words, ", "));
  if (item.find(':') != std::string_view::npos) return expand_range(axis.kind, item);
  if (axis.kind != AxisKind::counts) return {spelt_as(axis.kind, axis_number(item))};
  std::vector<std::string> counts;
  for (const std::string_view count : split_at(item, 'x')) {
    counts.push_back(count == "all" ? "all" : spelt_as(axis.kind, axis_number(count)));
  }
  return {fmt::to_string(fmt::join(counts, "x"))};
}

}  // namespace

std::vector<std::string> expand_values(const SweepAxis& axis, std::string_view list) {
  std::vector<std::string> values;
  try {
    for (const std::string_view item : split_at(list, ',')) {
      for (std::string& value : expand_item(axis, item)) {
        if (std::ranges::count(values, value) == 0) values.push_back(std::move(value));
      }
    }
  } catch (const InputError& error) {
    reject("{}: {}", axis.parameter.name, error.what());
  }
  return values;
}

std::string spelt(double number) { return std::isnan(number) ? "" : fmt::to_string(number + 0.0); }

std::size_t GridPoint::place(std::string_view name) const {
  const auto name_of_axis = [](const SweepAxis& axis) { return axis.parameter.name; };
  return std::ranges::find(axes_, name, name_of_axis) - axes_.begin();
}

const std::string& GridPoint::text(std::string_view name) const { return values_[place(name)]; }

std::optional<double> GridPoint::given(std::string_view name) const {
  return text(name).empty() ? std::nullopt : std::optional(axis_number(text(name)));
}

std::optional<int> GridPoint::given_integer(std::string_view name) const {
  return text(name).empty() ? std::nullopt : std::optional(integer(name));
}

std::vector<Index> GridPoint::counts(std::string_view name) const {
  std::vector<Index> counts;
  if (text(name).empty()) return counts;
  for (const std::string_view count : split_at(text(name), 'x')) {
    counts.push_back(count == "all" ? all_indices : static_cast<Index>(axis_number(count)));
  }
  return counts;
}

}  // namespace planted

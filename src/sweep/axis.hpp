#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planted/sweep.hpp"

// A parameter's values. They are kept as text, spelt one way, since that is how rows are matched.
namespace planted {

enum class AxisKind { integer, number, counts, word };

struct SweepAxis {
  SweepParameter parameter;
  AxisKind kind;
  std::vector<std::string_view> words = {};  ///< Allowed beside the values of its kind.
  /// For a method's option: the methods that take it. If empty, all do.
  std::vector<std::string_view> methods = {};
};

/// The values that a list names, each once. Throws InputError.
std::vector<std::string> expand_values(const SweepAxis& axis, std::string_view list);

/// The shortest text that reads back as this number; empty for NaN.
std::string spelt(double number);

/// One value for each of a model's parameters.
class GridPoint {
 public:
  GridPoint(std::span<const SweepAxis> axes, std::span<const std::string> values)
      : axes_(axes), values_(values) {}

  [[nodiscard]] std::size_t place(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::optional<double> given(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const { return given(name).value(); }
  [[nodiscard]] int integer(std::string_view name) const { return static_cast<int>(number(name)); }
  [[nodiscard]] std::optional<int> given_integer(std::string_view name) const;
  [[nodiscard]] std::vector<Index> counts(std::string_view name) const;

  /// For an axis whose words are an enumeration's names.
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view name) const {
    const auto& words = axes_[place(name)].words;
    return static_cast<Enum>(std::ranges::find(words, text(name)) - words.begin());
  }

 private:
  std::span<const SweepAxis> axes_;
  std::span<const std::string> values_;
};

}  // namespace planted

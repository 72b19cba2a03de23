#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "planted/names.hpp"
#include "planted/recover.hpp"
#include "planted/score.hpp"
#include "planted/simulate.hpp"

// The JSON documents of docs/formats.md, and the names that they and the command line use.
namespace planted {

struct JsonText {
  std::string_view text;
};

/// A document's file, or the document itself.
using DocumentSource = std::variant<std::filesystem::path, JsonText>;

[[nodiscard]] std::string to_json(const RecoverResult& result, double read_seconds = 0,
                                  const std::optional<Score>& score = {},
                                  std::span<const ModeNames> names = {});

/// The truth, with the settings that made it.
[[nodiscard]] std::string to_json(const SimulatedTensor& simulated);

/// Throws InputError.
[[nodiscard]] Truth read_truth(const DocumentSource& source);

/// An enumeration's names, in the order of its values.
constexpr std::array<std::string_view, 3> names(Status /*tag*/) {
  return {"done", "time_limit", "cancelled"};
}
constexpr std::array<std::string_view, 4> names(Model /*tag*/) {
  return {"auto", "symmetric", "general", "hypergraph"};
}
constexpr std::array<std::string_view, 3> names(SignificanceTest /*tag*/) {
  return {"bound", "holdout", "permutation"};
}
constexpr std::array<std::string_view, 3> names(Null /*tag*/) {
  return {"gaussian", "ranks", "degrees"};
}
constexpr std::array<std::string_view, 6> names(Ending /*tag*/) {
  return {"count", "not_significant", "explained", "minor", "limit", "stopped"};
}
constexpr std::array<std::string_view, 11> names(Method /*tag*/) {
  return {"beam",
          "brute-force",
          "spectral",
          "unfolding",
          "partial-trace",
          "power",
          "diagonal-thresholding",
          "covariance-thresholding",
          "entrywise-thresholding",
          "sdp",
          "sos"};
}
constexpr std::array<std::string_view, 3> names(Sign /*tag*/) {
  return {"any", "positive", "negative"};
}
constexpr std::array<std::string_view, 2> names(Contraction /*tag*/) { return {"sym", "last"}; }
constexpr std::array<std::string_view, 2> names(Precision /*tag*/) {
  return {"float32", "float64"};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr std::optional<Enum> choice_named(std::string_view name) {
  const auto known = names(Enum());
  const auto place = std::ranges::find(known, name) - known.begin();
  return place < std::ssize(known) ? std::optional(static_cast<Enum>(place)) : std::nullopt;
}

}  // namespace planted

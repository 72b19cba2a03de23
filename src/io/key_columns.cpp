#include "io/key_columns.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace planted {
namespace {

bool tell_rows_apart(std::span<const KeyColumn* const> keys, Index cells) {
  std::vector<bool> taken(cells);
  for (std::size_t row = 0; row < keys[0]->codes.size(); ++row) {
    Index cell = 0;
    for (const KeyColumn* key : keys) cell = (cell * key->size()) + key->codes[row];
    if (taken[cell]) return false;
    taken[cell] = true;
  }
  return true;
}

}  // namespace

void KeyColumn::recode(std::span<const std::uint32_t> renamed,
                       std::vector<std::string> new_levels) {
  for (std::uint32_t& code : codes) code = renamed[code];
  levels = std::move(new_levels);
}

void KeyColumn::sort_if_numeric(NumberStyle style, std::vector<std::string>& remarks) {
  std::vector<std::tuple<double, std::string_view, std::uint32_t>> values;
  for (const std::string& level : levels) {
    const auto value = parse_cell(level, style);
    if (!value) return;
    values.emplace_back(std::isnan(*value) ? INFINITY : *value, level, values.size());
  }
  numeric = true;
  std::ranges::sort(values);
  std::vector<std::uint32_t> renamed(values.size());
  std::vector<std::string> sorted;
  bool remarked = false;
  for (double last = NAN; const auto& [value, level, code] : values) {
    const bool fraction = value > std::floor(value);
    has_fractions |= fraction;
    if (value == last && fraction && !std::exchange(remarked, true)) {
      remarks.push_back(
          fmt::format("{} and {} are kept apart", cited(sorted.back()), cited(level)));
    }
    const bool rounded = std::isfinite(value) && std::abs(value) >= 0x1p53;
    if (std::exchange(last, value) != value || fraction || rounded) sorted.emplace_back(level);
    renamed[code] = sorted.size() - 1;
  }
  recode(renamed, std::move(sorted));
}

bool KeyColumn::settles(const KeyColumn& other) const {
  std::vector<Index> implied(levels.size(), -1);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    Index& code = implied[codes[row]];
    if (code >= 0 && code != other.codes[row]) return false;
    code = other.codes[row];
  }
  return true;
}

bool share_levels(KeyColumn& first, KeyColumn& second, bool may_grow) {
  if (first.numeric || second.numeric) return false;
  tsl::robin_map<std::string, std::uint32_t> places;
  for (const std::string& level : first.levels) places.emplace(level, places.size());
  std::vector<std::string> all = first.levels;
  std::vector<std::uint32_t> renamed;
  for (const std::string& level : second.levels) {
    const auto [place, fresh] = places.try_emplace(level, all.size());
    if (fresh) all.push_back(level);
    renamed.push_back(place->second);
  }
  const Index shared = first.size() + second.size() - std::ssize(all);
  if (2 * shared <= std::max(first.size(), second.size())) return false;
  if (!may_grow && shared < std::ssize(all)) return false;
  first.levels = all;
  second.recode(renamed, std::move(all));
  return true;
}

std::vector<Index> grid_columns(std::span<const KeyColumn> keys) {
  constexpr std::size_t most_searched = 16;
  std::vector<const KeyColumn*> best;
  std::vector<unsigned> sufficient;
  for (unsigned subset = 1; subset < 1U << std::min(keys.size(), most_searched); ++subset) {
    if (std::ranges::any_of(sufficient, [&](unsigned part) { return (subset & part) == part; }))
      continue;
    std::vector<const KeyColumn*> chosen;
    double cells = 1;
    for (std::size_t at = 0; at < std::min(keys.size(), most_searched); ++at) {
      if (((subset >> at) & 1U) == 0) continue;
      chosen.push_back(&keys[at]);
      cells *= static_cast<double>(keys[at].size());
    }
    const auto rows = static_cast<double>(keys[0].codes.size());
    if (cells < rows || cells > 2 * rows || !tell_rows_apart(chosen, static_cast<Index>(cells)))
      continue;
    sufficient.push_back(subset);
    if (chosen.size() > std::max<std::size_t>(1, best.size())) best = chosen;
  }
  std::vector<Index> positions(best.size());
  std::ranges::transform(best, positions.begin(), &KeyColumn::position);
  return positions;
}

}  // namespace planted

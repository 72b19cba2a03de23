#include "spike_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "terminal.hpp"

namespace planted::cli {
namespace {

constexpr std::size_t entries_per_line = 12;
constexpr std::size_t most_entries = 3 * entries_per_line;
constexpr std::size_t most_named_entries = 20;

void print_numbered(const std::string& label, const Factor& factor) {
  std::vector<std::size_t> places = heaviest_places(factor, most_entries);
  std::ranges::sort(places);
  const std::size_t width =
      std::max<std::size_t>(5, fmt::formatted_size("{}", factor.support.back()));
  for (std::size_t first = 0; first < places.size(); first += entries_per_line) {
    std::string indices;
    std::string weights;
    for (std::size_t at = first; at < std::min(places.size(), first + entries_per_line); ++at) {
      indices += fmt::format(" {:>{}}", factor.support[places[at]], width);
      weights += fmt::format(" {:>+{}.2f}", factor.weights[places[at]], width);
    }
    fmt::print("  {}index {}\n  {}weight{}\n", label, indices, std::string(label.size(), ' '),
               weights);
  }
}

/// Heaviest first, and fewer, since names take more room.
void print_named(const std::string& label, const Factor& factor,
                 std::span<const std::string> names) {
  constexpr std::size_t line_length = 96;
  const std::vector<std::size_t> places = heaviest_places(factor, most_named_entries);
  std::string line = fmt::format("  {}({} of {}):", label, factor.support.size(), names.size());
  for (const std::size_t place : places) {
    const Index index = factor.support[place];
    const std::string entry =
        fmt::format(" {:+.2f} {} [{}]{}", factor.weights[place], printable(names[index]), index,
                    place == places.back() ? "" : ",");
    if (line.size() + entry.size() > line_length) fmt::print("{}\n", std::exchange(line, "   "));
    line += entry;
  }
  fmt::print("{}\n", line);
}

}  // namespace

std::vector<std::size_t> heaviest_places(const Factor& factor, std::size_t most) {
  std::vector<std::size_t> places(factor.support.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {},
                           [&](std::size_t place) { return -std::abs(factor.weights[place]); });
  places.resize(std::min(places.size(), most));
  return places;
}

void print_spike(std::string_view kind, std::size_t number, const Spike& spike, double sigma) {
  fmt::print("\n{} {}: strength {:.4g}", kind, number, spike.strength);
  if (sigma > 0) fmt::print(" ({:.3g} x the noise level)", std::abs(spike.strength) / sigma);
}

void print_factors(const Spike& spike, std::span<const ModeNames> names) {
  for (std::size_t mode = 0; mode < spike.modes.size(); ++mode) {
    const Factor& factor = spike.modes[mode];
    const ModeNames unnamed;
    const ModeNames& named = mode < names.size() ? names[mode] : unnamed;
    std::string label = spike.modes.size() == 1 ? "" : fmt::format("mode {} ", mode);
    if (!named.mode.empty()) label = printable(named.mode) + ' ';
    named.indices.empty() ? print_numbered(label, factor)
                          : print_named(label, factor, named.indices);
    const std::size_t shown = named.indices.empty() ? most_entries : most_named_entries;
    if (shown < factor.support.size()) {
      fmt::print("    and {} lighter, which --json lists\n", factor.support.size() - shown);
    }
  }
}

void print_score(const Score& score) {
  fmt::print("\nAgainst the truth:{}\n", score.spikes.empty() ? " nothing was planted." : "");
  for (std::size_t number = 0; number < score.spikes.size(); ++number) {
    const SpikeScore& spike = score.spikes[number];
    if (!spike.component) {
      fmt::print("  spike {}: no component left for it\n", number);
      continue;
    }
    const std::string support =
        spike.exact ? "exact support" : fmt::format("{:.0f}% of the support", 100 * spike.overlap);
    fmt::print("  spike {}: component {}, {}, correlation {:.3f}\n", number, *spike.component,
               support, spike.correlation);
  }
}

}  // namespace planted::cli

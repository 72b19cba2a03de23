#include "summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "planted/documents.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

constexpr std::size_t entries_per_line = 12;
constexpr std::size_t most_entries = 3 * entries_per_line;

/// The places of the heaviest weights, in ascending order.
std::vector<std::size_t> places_to_show(const Factor& factor) {
  std::vector<std::size_t> places(factor.support.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {},
                           [&](std::size_t place) { return -std::abs(factor.weights[place]); });
  places.resize(std::min(places.size(), most_entries));
  std::ranges::sort(places);
  return places;
}

void print_factor(const std::string& label, const Factor& factor) {
  const std::vector<std::size_t> places = places_to_show(factor);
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
  if (places.size() < factor.support.size()) {
    fmt::print("  {}and {} lighter indices, which --json lists\n", label,
               factor.support.size() - places.size());
  }
}

void print_spike(std::string_view kind, std::size_t number, const Spike& spike, double sigma) {
  fmt::print("\n{} {}: strength {:.4g}", kind, number, spike.strength);
  if (sigma > 0) fmt::print(" ({:.3g} x the noise level)", std::abs(spike.strength) / sigma);
  fmt::print("\n");
  for (std::size_t mode = 0; mode < spike.modes.size(); ++mode) {
    print_factor(spike.modes.size() == 1 ? "" : fmt::format("mode {} ", mode), spike.modes[mode]);
  }
}

void print_search(const Search& search) {
  std::vector<std::string> modes;
  for (const Factor& factor : search.modes) {
    std::vector<std::string> picks(factor.support.size());
    for (std::size_t at = 0; at < factor.support.size(); ++at) {
      picks[at] = fmt::format("{}{}", factor.weights[at] < 0 ? '-' : '+', factor.support[at]);
    }
    modes.push_back(fmt::format("{}", fmt::join(picks, " ")));
  }
  fmt::print("  search [{}], value {:.4g}: {} 10^{:.1f} candidates\n", fmt::join(modes, " | "),
             search.value, search.exact ? "exact over" : "not exact, stopped early among",
             search.log10_candidates);
}

void print_method(const RecoverResult& result) {
  const RecoverOptions& settings = result.settings;
  fmt::print("method {}", name_of(settings.method));
  if (settings.method == Method::brute_force) {
    fmt::print(", t = {}{}", fmt::join(settings.t, ","), settings.split ? "" : ", no split");
  }
  fmt::print("; noise level {:.4g} ({}); {}\n", result.sigma,
             settings.sigma ? "given" : "estimated", describe_duration(result.seconds));
}

}  // namespace

void print_recovery(std::string_view file, const RecoverResult& result) {
  fmt::print("{}: {}, {} model, k = {}\n", printable(file), fmt::join(result.shape, " x "),
             name_of(result.settings.model), fmt::join(result.settings.k, ","));
  print_method(result);
  for (std::size_t number = 0; number < result.components.size(); ++number) {
    const Component& component = result.components[number];
    print_spike("component", number, component, result.sigma);
    if (component.search) print_search(*component.search);
  }
  if (result.status != Status::done) {
    fmt::print(
        "\n{}: {}.\n", result.status == Status::cancelled ? "Interrupted" : "Out of time",
        result.components.empty() ? "nothing had been found yet" : "this is the best found so far");
  }
  if (!result.components.empty()) {
    fmt::print("\nNot tested for significance: pure noise also has a best component.\n");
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

void print_simulation(std::string_view file, std::string_view truth_file,
                      const SimulatedTensor& simulated) {
  const SimulateTensorOptions& settings = simulated.settings;
  fmt::print("{}: {} {}, {} model, noise level {:.4g}\ntruth in {}\n", printable(file),
             fmt::join(settings.shape, " x "), name_of(settings.precision), name_of(settings.model),
             settings.sigma, printable(truth_file));
  for (std::size_t number = 0; number < simulated.truth.components.size(); ++number) {
    print_spike("spike", number, simulated.truth.components[number], settings.sigma);
  }
}

}  // namespace planted::cli

#include "sweep_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "terminal.hpp"

namespace planted::cli {
namespace {

using SweepLine = std::vector<std::string>;

void print_aligned(const std::vector<SweepLine>& lines) {
  std::vector<std::size_t> widths(lines[0].size());
  for (const SweepLine& line : lines) {
    for (std::size_t at = 0; at < line.size(); ++at)
      widths[at] = std::max(widths[at], line[at].size());
  }
  widths.back() = 0;
  fmt::print("\n");
  for (const SweepLine& line : lines) {
    for (std::size_t at = 0; at < line.size(); ++at) fmt::print("  {:<{}}", line[at], widths[at]);
    fmt::print("\n");
  }
}

/// The parameters that tell the rows of a table apart.
template <class Rows>
std::vector<std::size_t> telling_parameters(const SweepResult& result, const Rows& rows) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < result.parameters.size(); ++at) {
    const auto list = result.settings.grid.find(result.parameters[at]);
    if (list == result.settings.grid.end()) continue;
    const bool varies =
        list->first == "method" || list->second.find_first_of(",:") != std::string::npos;
    const auto has_it = [&](const auto& row) { return !row.values[at].empty(); };
    if (varies && std::ranges::any_of(rows, has_it)) places.push_back(at);
  }
  return places;
}

SweepLine picked(const std::vector<std::string>& values, const std::vector<std::size_t>& places) {
  SweepLine line(places.size());
  std::ranges::transform(places, line.begin(),
                         [&](std::size_t at) { return values[at].empty() ? "-" : values[at]; });
  return line;
}

void print_rates(const SweepResult& result) {
  const std::set<std::string_view> shown{"overlap", "error", "epsilon", "seconds"};
  const std::vector<std::size_t> places = telling_parameters(result, result.cells);
  std::vector<SweepLine> lines{picked(result.parameters, places)};
  lines[0].insert(lines[0].end(), {"successes", "rate (95%)"});
  for (const SweepCell& cell : result.cells) {
    SweepLine& line = lines.emplace_back(picked(cell.values, places));
    line.push_back(fmt::format("{}/{}", cell.successes, cell.trials));
    line.push_back(fmt::format("{:.2f} ({:.2f}-{:.2f})", cell.rate.value, cell.rate.low.value_or(0),
                               cell.rate.high.value_or(1)));
  }
  for (std::size_t at = 0; at < result.outcomes.size(); ++at) {
    if (!shown.contains(result.outcomes[at])) continue;
    lines[0].push_back(result.outcomes[at]);
    for (std::size_t cell = 0; cell < result.cells.size(); ++cell) {
      const double median = result.cells[cell].medians[at];
      lines[cell + 1].push_back(std::isnan(median) ? "-" : fmt::format("{:.3g}", median));
    }
  }
  print_aligned(lines);
}

std::string describe_crossing(const std::optional<SweepEstimate>& estimate) {
  if (!estimate) return "not crossed";
  const auto end = [](const std::optional<double>& value) {
    return value ? fmt::format("{:.4g}", *value) : "?";
  };
  return fmt::format("{:.4g} ({}-{})", estimate->value, end(estimate->low), end(estimate->high));
}

void print_thresholds(const SweepResult& result) {
  const std::vector<std::size_t> places = telling_parameters(result, result.thresholds);
  std::vector<SweepLine> lines{picked(result.parameters, places)};
  for (const int percent : {50, 90})
    lines[0].push_back(fmt::format("{} for {}% (95%)", result.signal, percent));
  for (const SweepThreshold& threshold : result.thresholds) {
    SweepLine& line = lines.emplace_back(picked(threshold.values, places));
    line.insert(line.end(),
                {describe_crossing(threshold.at_50), describe_crossing(threshold.at_90)});
  }
  print_aligned(lines);
}

}  // namespace

void print_sweep(const SweepResult& result) {
  constexpr std::size_t most_listed_cells = 100;
  fmt::print("{}: {} of {}, {} of them run now, in {}\n", printable(result.settings.rows.string()),
             result.resumed + result.added, counted(result.planned, "trial"), result.added,
             describe_duration(result.seconds));
  if (result.status != Status::done) fmt::print("Stopped early; the same command resumes.\n");
  Index timed_out = 0;
  for (const SweepCell& cell : result.cells) timed_out += cell.timed_out;
  if (timed_out > 0) {
    fmt::print("{} ran out of time, which may lower the rates; see the rows' status.\n",
               counted(timed_out, "trial"));
  }
  if (result.cells.empty()) return;
  const bool lists_cells = result.cells.size() <= most_listed_cells || result.thresholds.empty();
  fmt::print(
      "A success is {}. {}\n", printable(result.settings.success),
      lists_cells ? "Outcomes are medians." : "--json gives the rate at each point of the grid.");
  if (lists_cells) print_rates(result);
  if (!result.thresholds.empty()) print_thresholds(result);
}

}  // namespace planted::cli

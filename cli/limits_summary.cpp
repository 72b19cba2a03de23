#include "limits_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "planted/documents.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

void print_limit(std::string_view name, double strength, std::string_view meaning) {
  fmt::print("  {:<25}{:>10.4g}  {}\n", name, strength, meaning);
}

void print_lower_limits(const LimitsResult& result) {
  const LowDegreeBound& low = result.low_degree;
  fmt::print("\n  {:<25}{:>10}  {}\n", "Limit", "Strength", "Below it");
  print_limit("Fano (derived)", result.fano.snr_50, "no method finds the support half the time");
  print_limit("All or nothing (restored)", result.information_limit,
              "no method correlates with the spike, for large n and k << n");
  print_limit(fmt::format("Degree {} (derived)", low.degree), low.threshold,
              fmt::format("such polynomials' advantage is under 1, for the {} prior",
                          name_of(result.settings.prior)));
  if (low.theorem_3)
    print_limit("Theorem 3 (restored)", *low.theorem_3, "they fail too; a loose closed form");
}

std::string time_taken(const BruteForceForecast& row) {
  if (row.log10_seconds > 100) return fmt::format("10^{:.4g} s", row.log10_seconds);
  return describe_duration(std::pow(10.0, row.log10_seconds));
}

void print_forecasts(const LimitsResult& result) {
  const LimitsOptions& options = result.settings;
  const bool even = options.order % 2 == 0;
  const int width = static_cast<int>(std::to_string(options.k).size()) + 2;
  fmt::print("\nBrute force, with the {} contraction{}:\n", name_of(options.contraction),
             options.split ? "" : " and no split");
  fmt::print("{:>{}} {:>10}{:>11}", "t", width, "50% at", "90% at");
  if (even) fmt::print("{:>11}", "Any sign");
  if (options.snr) fmt::print("{:>9}", "Success");
  fmt::print("{:>16}{:>11}{:>11}", "Time", "Suffices", "Theorem 1");
  fmt::print("{}\n", options.spikes > 1 ? "  Theorem 2" : "");
  for (const BruteForceForecast& row : result.brute_force) {
    fmt::print("{:>{}}{}{:>10.4g}{:>11.4g}", row.t, width, row.checked ? ' ' : '*', row.snr_50,
               row.snr_90);
    if (even) fmt::print("{:>11.4g}", row.snr_90_any_sign);
    if (row.success) fmt::print("{:>8.0f}%", std::floor(100 * *row.success));
    fmt::print("{:>16}{:>11.4g}{:>11.4g}", time_taken(row), row.guarantees.theorem_1_explicit,
               row.guarantees.theorem_1_rate);
    if (options.spikes > 1) fmt::print("{:>11.4g}", row.guarantees.theorem_2_rate);
    fmt::print("\n");
  }
}

void print_legend(const LimitsResult& result) {
  const LimitsOptions& options = result.settings;
  std::string text = "The 50% and 90% strengths are predicted (derived) for one flat spike";
  text += options.order % 2 == 0
              ? " of known sign. \"Any sign\" is the 90% strength for `recover` without --sign."
              : ".";
  if (!result.brute_force.back().checked)
    text += " At a * the predictor is unchecked, but for a few small cases.";
  text += fmt::format(
      " Times are extrapolated from a short search of noise on this machine. \"Suffices\" is "
      "Theorem 1 with a derived constant, for 99% success at flatness {}. The theorems' own "
      "columns are restored rates, which hide a constant.",
      options.flatness);
  if (options.spikes > 1) {
    text += fmt::format(" Theorem 2 is for the weakest of {} spikes, at ratio {}.", options.spikes,
                        options.ratio);
  }
  if (result.bytes > result.installed_bytes) {
    text += fmt::format(" The array would not fit: it needs {:.3g} GB, and the machine has {:.3g}.",
                        result.bytes / 1e9, result.installed_bytes / 1e9);
  }
  fmt::print("\n");
  print_wrapped(text);
}

std::string other_methods(const LimitsResult& result) {
  if (result.settings.snr < result.fano.snr_90) {
    return fmt::format("Nor can any method: by Fano's inequality the chance is at most {:.0f}%.",
                       std::ceil(100 * result.fano.success.value()));
  }
  if (result.settings.snr < result.information_limit)
    return "It is below the all-or-nothing limit, so no method is expected to.";
  return "It is above the information limit, so another method may: try the beam of `recover`.";
}

void print_verdict(const LimitsResult& result) {
  std::string text = fmt::format("At strength {}, the advantage at degree {} is exp({:.6g}). ",
                                 result.settings.snr.value(), result.low_degree.degree,
                                 result.low_degree.log_advantage.value());
  if (result.cheapest_t) {
    const auto row =
        std::ranges::find(result.brute_force, *result.cheapest_t, &BruteForceForecast::t);
    text +=
        fmt::format("The cheapest t predicted to succeed 90% of the time is {}, which takes {}.",
                    row->t, time_taken(*row));
  } else {
    text += fmt::format("No t is predicted to succeed 90% of the time. {}", other_methods(result));
  }
  fmt::print("\n");
  print_wrapped(text);
}

}  // namespace

void print_limits(const LimitsResult& result) {
  const LimitsOptions& options = result.settings;
  fmt::print("n = {}, order {}, k = {}. Strengths are over the noise's deviation.\n", options.n,
             options.order, options.k);
  print_lower_limits(result);
  print_forecasts(result);
  print_legend(result);
  if (options.snr) print_verdict(result);
  if (result.status != Status::done)
    fmt::print("Stopped at degree {}, of {}.\n", result.low_degree.degree, options.degree.value());
}

}  // namespace planted::cli

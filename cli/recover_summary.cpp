#include "recover_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>
#include <string>

#include "planted/documents.hpp"
#include "spike_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

void print_search(const Search& search, std::span<const ModeNames> names) {
  std::vector<std::string> modes;
  for (const Factor& factor : search.modes) {
    const bool named = modes.size() < names.size() && !names[modes.size()].indices.empty();
    std::vector<std::string> picks(factor.support.size());
    for (std::size_t at = 0; at < factor.support.size(); ++at) {
      const Index index = factor.support[at];
      picks[at] = (factor.weights[at] < 0 ? '-' : '+') +
                  (named ? printable(names[modes.size()].indices[index]) : std::to_string(index));
    }
    modes.push_back(fmt::format("{}", fmt::join(picks, " ")));
  }
  fmt::print("  search [{}], value {:.4g}: {} 10^{:.1f} candidates\n", fmt::join(modes, " | "),
             search.value, search.exact ? "exact over" : "not exact, stopped early among",
             search.log10_candidates);
}

/// The strengths that a bound rules out.
std::string describe_excess(double bound, const RecoverResult& result) {
  const double raised = bound + (1e-4 * std::abs(bound));  // Still a bound at five digits.
  if (result.settings.sign == Sign::negative) return fmt::format("below {:.5g}", -raised);
  const bool either_sign = result.settings.sign == Sign::any && result.shape.size() % 2 == 0;
  return fmt::format("{}above {:.5g}", either_sign ? "of magnitude " : "", raised);
}

void print_upper_bound(double bound, std::size_t number, const RecoverResult& result) {
  const RecoverOptions& settings = result.settings;
  const std::string vectors = settings.method == Method::sos
                                  ? "unit vector on this support"
                                  : fmt::format("{}-sparse unit vector{}", settings.k[0],
                                                number > 0 ? " on the indices left" : "");
  fmt::print("  bound: no {} has a strength {}{}\n", vectors, describe_excess(bound, result),
             result.missing > 0 ? ", with missing entries as 0" : "");
}

std::string describe_recovery_method(const RecoverOptions& settings) {
  std::string text = fmt::format("method {}", name_of(settings.method));
  if (settings.method == Method::brute_force) {
    const std::string aim = settings.snr ? fmt::format(" for snr {:.4g}", *settings.snr) : "";
    text += fmt::format(", t = {}{}{}", fmt::join(settings.t, ","),
                        settings.choose_t ? fmt::format(" (chosen{})", aim) : "",
                        settings.split ? "" : ", no split");
  }
  if (settings.restarts) text += ", " + counted(*settings.restarts, "start");
  if (settings.shrinkage) text += fmt::format(", shrinkage {:.4g}", *settings.shrinkage);
  return text;
}

void print_setting(std::string_view file, const RecoverResult& result) {
  const RecoverOptions& settings = result.settings;
  const std::string model =
      result.model_chosen && result.components.empty() && settings.model != Model::hypergraph
          ? "either model"
          : fmt::format("{} model{}", name_of(settings.model),
                        result.model_chosen ? " (chosen)" : "");
  fmt::print("{}: {}, {}, {}\n", printable(file), fmt::join(result.shape, " x "), model,
             settings.k.empty() ? "k chosen per component"
                                : fmt::format("k = {}", fmt::join(settings.k, ",")));
  std::vector<std::string> parts{describe_recovery_method(settings)};
  if (!settings.center.empty())
    parts.push_back(fmt::format("centred across mode {}", fmt::join(settings.center, ",")));
  if (!settings.scale.empty())
    parts.push_back(fmt::format("scaled within mode {}", fmt::join(settings.scale, ",")));
  if (result.missing > 0) parts.push_back(fmt::format("{} missing", result.missing));
  if (result.diagonal_ignored) parts.back() += ", with the diagonal, which is unlike the rest";
  if (result.offset != 0) parts.push_back(fmt::format("offset {:.4g}", result.offset));
  if (result.sigma > 0) {
    parts.push_back(fmt::format("noise level {:.4g} ({})", result.sigma,
                                settings.sigma ? "given" : "estimated"));
  }
  if (result.robust_fit) parts.emplace_back("robust fit");
  parts.push_back(describe_duration(result.seconds));
  print_wrapped(fmt::format("{}", fmt::join(parts, "; ")));
}

void print_component(std::size_t number, const RecoverResult& result,
                     std::span<const ModeNames> names) {
  const Component& component = result.components[number];
  std::vector<std::size_t> sizes;
  sizes.reserve(component.modes.size());
  for (const Factor& factor : component.modes) sizes.push_back(factor.support.size());
  print_spike("component", number, component, result.sigma);
  fmt::print(", k = {}\n  {}{}; {:.3g}% of the variance\n", fmt::join(sizes, ","),
             describe_p_value(component.significance),
             component.significance.p_value() > result.settings.alpha * (1 + 1e-9)
                 ? ", not significant"
                 : "",
             100 * component.variance_share);
  print_factors(component, names);
  if (component.search) print_search(*component.search, names);
  if (component.upper_bound) print_upper_bound(*component.upper_bound, number, result);
}

std::string describe_rest(const RecoverResult& result) {
  const bool none = result.components.empty();
  const std::string next = describe_p_value(result.next.value_or(Significance{}));
  if (result.status != Status::done) {
    return fmt::format("{}: {}.",
                       result.status == Status::cancelled ? "Interrupted" : "Out of time",
                       none ? "nothing had been found yet" : "this is the best found so far");
  }
  switch (result.ending) {
    case Ending::not_significant:
      return fmt::format("{}: the best {}candidate has {}, against a level of {}.",
                         none ? "Nothing found" : "Nothing else is significant",
                         none ? "" : "further ", next, result.settings.alpha);
    case Ending::explained:
      return none ? "Nothing found: there is nothing to explain." : "Nothing is left to search.";
    case Ending::minor:
      return "What is left is not noise, but a further component would explain under 1% of the "
             "variance, or largely cancel against another. --components lists more.";
    case Ending::limit:
      return "More may remain. --components lists more.";
    default:
      return "";
  }
}

std::string describe_test(const RecoverResult& result) {
  constexpr std::array nulls{"Gaussian noise", "noise of any one law on each slice's scale (ranks)",
                             "non-zeros that fall at random, given each index's total"};
  constexpr std::array tests{"a union bound", "a hold-out copy", "searching shuffled copies"};
  std::vector<Significance> all;
  all.reserve(result.components.size());
  for (const Component& component : result.components) all.push_back(component.significance);
  if (all.empty() && result.next) all.push_back(*result.next);
  if (all.empty()) return "";
  std::set<std::string_view> used;
  for (const Significance& one : all) used.insert(nulls.at(static_cast<std::size_t>(one.null)));
  return fmt::format(
      "P-values account for the search by {}, and are {}. Null: {}. They assume independent "
      "entries; correlated noise is found as structure.",
      tests.at(static_cast<std::size_t>(result.settings.test)),
      std::ranges::all_of(all, &Significance::proved) ? "proved under their null"
                                                      : "calibrated, not proved",
      fmt::join(used, ", or "));
}

}  // namespace

std::string describe_p_value(const Significance& significance) {
  const double decimal_log = significance.log_p_value / std::numbers::ln10;
  if (decimal_log < -99) return fmt::format("p < 1e{:.0f}", std::ceil(std::max(decimal_log, -1e9)));
  return fmt::format("p = {:.2g}", significance.p_value());
}

void print_recovery(std::string_view file, std::span<const std::string> remarks,
                    const RecoverResult& result, std::span<const ModeNames> names) {
  print_setting(file, result);
  for (const std::string& remark : remarks) print_wrapped(remark);
  for (std::size_t number = 0; number < result.components.size(); ++number) {
    print_component(number, result, names);
  }
  fmt::print("\n");
  for (const std::string& paragraph : {describe_rest(result), describe_test(result)}) {
    if (!paragraph.empty()) print_wrapped(paragraph);
  }
}

}  // namespace planted::cli

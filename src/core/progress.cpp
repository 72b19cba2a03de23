#include <fmt/format.h>

#include <cmath>

#include "planted/control.hpp"

namespace planted {

std::string describe_progress(const Progress& progress) {
  const auto& left = progress.seconds_left;
  return fmt::format("{}: {:.0f}%{}", progress.stage, std::floor(100 * progress.fraction),
                     left ? fmt::format(", {} left", describe_duration(*left)) : "");
}

std::string describe_duration(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  constexpr double year = 365.25 * day;
  if (seconds < 2 * minute) return fmt::format("{:.3g} s", seconds);
  if (seconds < 2 * hour) return fmt::format("{:.0f} minutes", seconds / minute);
  if (seconds < 2 * day) return fmt::format("{:.1f} hours", seconds / hour);
  if (seconds < 2 * year) return fmt::format("{:.0f} days", seconds / day);
  if (seconds < 1e100 * year) return fmt::format("{:.2g} years", seconds / year);
  return "more than 1e+100 years";
}

}  // namespace planted

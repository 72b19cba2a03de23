#include "sdp/cone.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"

namespace planted {

PsdCone::PsdCone(Blocks blocks, std::optional<double> trace)
    : blocks_(std::move(blocks)), trace_(trace) {
  for (Index block = 0; block < blocks_.count(); ++block)
    spectra_.emplace_back(blocks_.side(block));
}

/// What must be taken from every eigenvalue, so that the positive ones add up to the trace.
double PsdCone::level() const {
  if (!trace_) return 0;
  std::vector<double> values;
  for (const Spectrum& spectrum : spectra_) {
    values.insert(values.end(), spectrum.values().begin(), spectrum.values().end());
  }
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values, std::greater());
  double level = -std::numeric_limits<double>::infinity();
  double excess = -*trace_;
  for (int count = 0; const double value : values)
    level = std::max(level, (excess += value) / ++count);
  return level;
}

void PsdCone::project(const Vector& packed, Vector& projected, bool exactly) {
  const auto update = [&](Index block, bool whole) {
    spectra_[block].update(blocks_.part(packed, block), whole);
  };
  parallel_for(blocks_.count(), [&](Index block) { update(block, exactly); });
  // More eigenvalues can only raise the level, so one repair is enough.
  const double first_level = level();
  bool repaired = false;
  for (Index block = 0; block < blocks_.count(); ++block) {
    if (spectra_[block].covers(first_level)) continue;
    update(block, true);
    repaired = true;
  }
  const double final_level = repaired ? level() : first_level;
  parallel_for(blocks_.count(), [&](Index block) {
    spectra_[block].write_above(final_level, blocks_.part(projected, block));
  });
}

double PsdCone::work() const {
  double total = 0;
  for (const Spectrum& spectrum : spectra_) total += spectrum.work();
  return total;
}

}  // namespace planted

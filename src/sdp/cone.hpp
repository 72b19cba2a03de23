#pragma once

#include <optional>
#include <vector>

#include "sdp/spectrum.hpp"

namespace planted {

/// Projects a changing block-diagonal matrix on the positive semidefinite ones, or on those of a
/// given total trace.
class PsdCone {
 public:
  explicit PsdCone(Blocks blocks, std::optional<double> trace = {});

  /// Unless `exactly`, a large block of low rank may be a little off.
  void project(const Vector& packed, Vector& projected, bool exactly);

  /// Of all calls so far, in seconds on a nominal core.
  [[nodiscard]] double work() const;

 private:
  [[nodiscard]] double level() const;

  Blocks blocks_;
  std::optional<double> trace_;
  std::vector<Spectrum> spectra_;
};

}  // namespace planted

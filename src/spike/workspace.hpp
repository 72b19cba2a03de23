#pragma once

#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "tensor/noise_model.hpp"

namespace planted {

/// An array's model so far.
struct Decomposition {
  double offset = 0;
  std::vector<Spike> spikes = {};
};

/// The array that searches and least squares work on: the user's, less the offset, with each
/// missing entry following the fit. If that changes nothing, it is not a copy.
///
/// A tamed one also has its slices on one scale, and each entry's distance from the fit drawn in
/// where it is large. Least squares on it, repeated, is a robust fit to the user's.
class Workspace {
 public:
  /// The noise is that of the data less the spikes.
  Workspace(const TensorView& data, Index missing, const Decomposition& fit,
            const NoiseModel& noise, bool tamed, Monitor& monitor);

  [[nodiscard]] const TensorView& view() const { return array_.view; }
  /// Whether this is the user's own array.
  [[nodiscard]] bool borrowed() const { return !array_.storage; }
  /// Of the noise in a known entry.
  [[nodiscard]] double sigma() const { return sigma_; }

  [[nodiscard]] std::vector<Spike> brought_in(std::vector<Spike> spikes) const;
  [[nodiscard]] Spike taken_out(const Spike& spike) const { return standard_.restored(spike); }

  /// Makes the entries follow these spikes, which are on this array's scale.
  void follow(std::span<const Spike> spikes);

 private:
  template <class Entry>
  void fill(const Entry* data, Monitor& monitor);
  template <class Entry>
  void rewrite(const Entry* data, const Spike& block, std::span<const Spike> spikes);
  void measure_taming(const Residual& residual, Monitor& monitor);
  [[nodiscard]] double knee_for(const Spike& block, std::span<const Spike> spikes) const;
  [[nodiscard]] double entry_for(double given, double gain, double fitted, double knee) const;

  Residual data_;
  TensorView source_;
  Standard standard_;  ///< About the offset.
  bool tamed_;
  bool follows_;
  double sigma_;
  double entry_unit_;
  double bias_ = 0;  ///< The mean of the standard values, once drawn in.
  Tensor array_;
  void* entries_ = nullptr;
  std::vector<Spike> followed_;
};

}  // namespace planted

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "tensor/geometry.hpp"
#include "tensor/multisets.hpp"

namespace planted {

/// The noise sigma Z of Choo and d'Orsi's Algorithm 1, whose independent copies are
/// (Y + sigma Z) / sqrt 2 and (Y - sigma Z) / sqrt 2. It is drawn on demand and never stored.
///
/// Z is numbered by fibres along one mode. The symmetric model always contracts its first p - 1
/// modes with one vector, so there Z is averaged over their orders: one draw serves them all.
class Split {
 public:
  Split(const Shape& shape, bool symmetric, int along, double sigma, std::uint64_t seed);

  [[nodiscard]] double sigma() const { return sigma_; }

  /// Adds scale * sigma Z along the fibre through a cell to `out`. In the symmetric model, adds the
  /// sum of the fibres over all orders of the cell's first p - 1 indices.
  void add_fibre(Cell cell, double scale, float* out) const;

  /// As Residual::contract, for sigma Z.
  [[nodiscard]] std::vector<double> contract(std::span<const Factor> factors, int free_mode,
                                             std::span<const Index> indices) const;

 private:
  struct Fibre {
    Index first_draw;
    double copies;  ///< How many fibres share these draws.
  };
  [[nodiscard]] Fibre locate(Cell cell) const;
  [[nodiscard]] float draw(Index position) const;
  [[nodiscard]] double dot_fibre(const Cell& cell, const Factor& factor) const;

  Shape shape_;
  bool symmetric_;
  int along_;
  double sigma_;
  RandomKey key_;
  Multisets multisets_;
};

/// A bound on the entries of sigma Z, if any: Box-Muller on 32 bits stays within 7 deviations.
inline double largest_noise(const Split* split) {
  return split == nullptr ? 0 : 7 * split->sigma();
}

}  // namespace planted

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/monitor.hpp"
#include "core/random.hpp"
#include "planted/recover.hpp"
#include "tensor/rank_scores.hpp"
#include "tensor/residual.hpp"
#include "tensor/standard.hpp"

namespace planted {

/// Over the known cells whose indices are some order of one multiset.
struct OrbitSum {
  double sum = 0;
  double cells = 0;  ///< Under the null, also the variance of the sum.
};

/// A cube whose entries, if it is noise, are read as independent standard normals. With a declared
/// sigma they are only divided by it, and a large Gaussian cube is only standardised. Otherwise
/// each is the normal score of its rank, with ties broken at random, so that one null law serves
/// every kind of noise.
class NormalCube {
 public:
  /// Or the reason that the cube's noise cannot be read so. Throws InputError.
  static std::variant<NormalCube, std::string> of(const TensorView& cube,
                                                  std::optional<double> sigma, Monitor& monitor);

  [[nodiscard]] int order() const { return array_.order(); }
  [[nodiscard]] Index side() const { return array_.geometry().shape()[0]; }
  [[nodiscard]] Significance significance(double log_p_value) const;
  /// For one of a test's tasks. It depends on the entries too: with one seed for many arrays, the
  /// same lucky or unlucky draws would otherwise shift the level of them all.
  [[nodiscard]] RandomKey key(std::uint64_t seed, Index task) const;

  /// For ascending indices. Throws InputError at an infinite entry.
  [[nodiscard]] OrbitSum orbit(Cell indices, RandomStream& ties) const;

 private:
  /// Where a bin of the histogram begins.
  struct Edge {
    double share;  ///< Of the entries below it.
    double score;
  };

  NormalCube(Residual array, Standard standard, bool declared);
  [[nodiscard]] Histogram histogram_of_draws(Monitor& monitor) const;
  /// The furthest of any outliers is left out. One wild entry is no spike, even on the diagonal.
  void rank(bool outliers, Monitor& monitor);
  [[nodiscard]] float standard_value(const Cell& cell) const;
  /// Constant, as in adjacencies and distances, and not by the chance of rare counts.
  [[nodiscard]] bool has_fixed_diagonal() const;
  [[nodiscard]] double score(const Cell& cell, RandomStream& ties) const;

  Residual array_;
  Standard standard_;
  bool declared_;
  std::uint64_t fingerprint_ = 0;
  int stray_bin_ = -1;
  std::vector<Edge> edges_;  ///< Empty unless the entries are ranked.
};

}  // namespace planted

#pragma once

#include <optional>

#include "core/echelon.hpp"
#include "sos/relaxation.hpp"

namespace planted {

/// Writes polynomials as exact combinations of a relaxation's forms: its cells, numbered on through
/// the blocks, and then its equalities.
class Span {
 public:
  using Combination = std::vector<std::pair<std::int64_t, mpq_class>>;

  /// The relaxation outlives this, unchanged. Throws Cancelled if it is slow and the job has
  /// stopped.
  Span(const Relaxation& relaxation, Monitor& monitor);

  /// The values of these moments determine every form's, and are themselves unrelated.
  [[nodiscard]] bool is_independent(int moment) const {
    return direct_[moment] >= 0 || echelon_.is_pivot(moment);
  }
  [[nodiscard]] bool contains(const Polynomial& polynomial) const;
  /// What no combination reaches of the polynomial. Nothing if it has a term that is no moment.
  [[nodiscard]] std::optional<ExactRow> residue(const Polynomial& polynomial) const;
  /// Takes a coefficient for each moment.
  [[nodiscard]] std::optional<Combination> express(std::vector<mpq_class> coefficients) const;

  /// The block that a form is in, or the number of blocks for an equality, and its place there.
  [[nodiscard]] std::pair<int, std::int64_t> locate(std::int64_t form) const;

 private:
  void eliminate(Monitor& monitor);
  [[nodiscard]] std::span<const Forms::Entry> form(std::int64_t number) const;

  const Relaxation& relaxation_;
  std::vector<std::int64_t> starts_{0};
  std::vector<std::int64_t> direct_;  ///< For each moment a form that holds it alone, or -1.
  Echelon<mpq_class> pivots_;         ///< On the other moments.
  Echelon<mpq_class> echelon_;        ///< The same, carrying the forms' numbers.
};

}  // namespace planted

#pragma once

#include <vector>

#include "planted/problem.hpp"
#include "poly/terms.hpp"

namespace planted {

/// The equalities of a problem that simplify monomials: w^2 = w and s^2 = 1, declared or written as
/// constraints, and any that sets one monomial to zero.
class Ring {
 public:
  explicit Ring(const Problem& problem);

  [[nodiscard]] const std::vector<Domain>& domains() const { return domains_; }

  /// The product, with no binary or spin variable repeated.
  [[nodiscard]] Monomial multiply(const Monomial& left, const Monomial& right = {}) const;
  /// Whether the monomial is a multiple of one that is zero.
  [[nodiscard]] bool vanishes(const Monomial& monomial) const;
  [[nodiscard]] Polynomial reduce(const Polynomial& polynomial) const;
  /// Whether the variable is a factor of a monomial that a constraint sets to zero.
  [[nodiscard]] bool in_zero_product(int variable) const { return in_zero_product_[variable]; }
  /// A problem in z0, z1, ... that has this ring, and says nothing else.
  [[nodiscard]] Problem rules() const;

 private:
  void read_domain(const Polynomial& zero);

  std::vector<Domain> domains_;
  std::vector<std::vector<Monomial>> zero_by_first_;
  std::vector<bool> in_zero_product_;
};

}  // namespace planted

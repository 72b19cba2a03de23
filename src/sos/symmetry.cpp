#include "sos/symmetry.hpp"

#include <algorithm>
#include <iterator>

#include "sos/model.hpp"

// Sets of variables, written as monomials, are vectors over the field of two elements.
namespace planted {
namespace {

Monomial toggled(const Monomial& left, const Monomial& right) {
  Monomial result;
  std::ranges::set_symmetric_difference(left, right, std::back_inserter(result));
  return result;
}

/// The span of the monomials that no flip may negate.
class EvenSpan {
 public:
  explicit EvenSpan(int count) : by_last_(count) {}

  void add(const Monomial& monomial) {
    if (rank_ == by_last_.size()) return;
    Monomial odd;
    for (const char16_t variable : monomial) odd = toggled(odd, {variable});
    while (!odd.empty() && !by_last_[odd.back()].empty()) odd = toggled(odd, by_last_[odd.back()]);
    if (odd.empty()) return;
    by_last_[odd.back()] = odd;
    ++rank_;
  }

  void keep(const Polynomial& polynomial) {
    for (const Term& term : polynomial.terms()) add(term.monomial);
  }

  void keep_up_to_sign(const Polynomial& polynomial) {
    for (const Term& term : polynomial.terms())
      add(times(term.monomial, polynomial.terms().front().monomial));
  }

  /// Each variable that ends no row starts a flip, and the rows decide the others.
  [[nodiscard]] std::vector<Monomial> parities() const {
    std::vector<Monomial> all(by_last_.size());
    for (std::size_t variable = 0; variable < all.size(); ++variable) {
      if (by_last_[variable].empty()) all[variable] += static_cast<char16_t>(variable);
      for (const std::size_t other : by_last_[variable]) {
        if (other != variable) all[variable] = toggled(all[variable], all[other]);
      }
    }
    return all;
  }

 private:
  std::vector<Monomial> by_last_;
  std::size_t rank_ = 0;
};

}  // namespace

SignSymmetry::SignSymmetry(const WorkingModel& model) {
  EvenSpan span(model.variable_count());
  for (int variable = 0; variable < model.variable_count(); ++variable) {
    if (model.frame.domains[variable] == Domain::binary)
      span.add({static_cast<char16_t>(variable)});
  }
  for (const Polynomial& part : model.objective) {
    model.goal() == Goal::minimize_norm ? span.keep_up_to_sign(part) : span.keep(part);
  }
  for (const Condition& condition : model.inequalities) {
    for (const Polynomial& entry : condition.constraint.entries) span.keep(entry);
  }
  for (const Condition& condition : model.equalities)
    span.keep_up_to_sign(condition.constraint.entries.front());
  parities_ = span.parities();
}

Monomial SignSymmetry::parity(const Monomial& monomial) const {
  Monomial total;
  for (const int variable : monomial) {
    if (!parities_[variable].empty()) total = toggled(total, parities_[variable]);
  }
  return total;
}

std::vector<std::vector<int>> SignSymmetry::flips() const {
  std::vector<std::vector<int>> all(parities_.size());
  for (int variable = 0; variable < std::ssize(parities_); ++variable) {
    for (const int flip : parities_[variable]) all[flip].push_back(variable);
  }
  std::erase_if(all, [](const auto& negated) { return negated.empty(); });
  return all;
}

}  // namespace planted

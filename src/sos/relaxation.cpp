#include "sos/relaxation.hpp"

#include <algorithm>
#include <cmath>

#include "sdp/packed.hpp"
#include "sos/weights.hpp"

namespace planted {

namespace {

/// The block on a basis of combinations of its own.
Block without_cells(const Block& block, const std::vector<ExactRow>& basis) {
  Block result{block.inequality, {}, {}, {}};
  for (const ExactRow& combination : basis) {
    auto& element = result.basis.emplace_back(block.basis.front().size());
    double squared_length = 0;
    for (const auto& [old, share] : combination) {
      for (std::size_t row = 0; row < element.size(); ++row)
        element[row] = element[row] + block.basis[old][row] * polynomial_of(share);
      squared_length += std::pow(share.get_d() / block.weights[old], 2);
    }
    result.weights.push_back(1 / std::sqrt(squared_length));
  }
  return result;
}

}  // namespace

Relaxation::Relaxation(const WorkingModel& model, const SignSymmetry& symmetry, const Plan& plan,
                       Monitor& monitor)
    : model_(&model) {
  Bases bases = choose_bases(model, symmetry, plan);
  complete_ = bases.complete;
  shifts_ = std::move(bases.shifts);
  moment_of({});
  const BasisWeights weights(model, plan.degree);
  for (const Basis& basis : bases.blocks) {
    add_block(basis, monitor);
    const int rows = model.inequalities[basis.inequality].constraint.side();
    auto& own = blocks_.back().weights;
    for (const Monomial& monomial : basis.monomials)
      own.insert(own.end(), rows, weights.of(basis.inequality, monomial));
  }
  std::vector<std::vector<int>> coefficients;
  coefficients.reserve(model.equalities.size());
  for (const Condition& condition : model.equalities)
    coefficients.push_back(pooled(condition.constraint.entries.front()));
  for (const auto& [equality, shift] : shifts_) {
    monitor.throw_if_cancelled();
    add_form(model.equalities[equality].constraint.entries.front(), coefficients[equality], shift,
             equalities_);
  }
  for (const Polynomial& part : model.objective) {
    for (const Term& term : part.terms()) {
      if (symmetry.parity(term.monomial).empty()) moment_of(term.monomial);
    }
  }
}

int Relaxation::find(const Monomial& monomial) const {
  const auto found = places_.find(monomial);
  return found == places_.end() ? -1 : found->second;
}

int Relaxation::moment_of(Monomial monomial) {
  if (const int known = find(monomial); known >= 0) return known;
  if (model_->ring.vanishes(monomial)) return -1;
  places_.emplace(monomial, moments_.size());
  moments_.push_back(std::move(monomial));
  return static_cast<int>(moments_.size()) - 1;
}

int Relaxation::pooled(const mpq_class& coefficient) {
  if (coefficient == 1) return one;
  pool_.push_back(coefficient);
  return static_cast<int>(pool_.size()) - 1;
}

std::vector<int> Relaxation::pooled(const Polynomial& polynomial) {
  std::vector<int> numbers;
  numbers.reserve(polynomial.terms().size());
  for (const Term& term : polynomial.terms()) numbers.push_back(pooled(term.coefficient));
  return numbers;
}

void Relaxation::add_form(const Polynomial& polynomial, std::span<const int> coefficients,
                          const Monomial& shift, Forms& forms) {
  const auto& terms = polynomial.terms();
  if (terms.size() == 1) {
    const int moment = moment_of(
        terms[0].monomial.empty() ? shift : model_->ring.multiply(terms[0].monomial, shift));
    if (moment >= 0) forms.add({moment, coefficients[0]});
    return forms.end_form();
  }
  std::vector<Forms::Entry> entries;
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const int moment = moment_of(model_->ring.multiply(terms[at].monomial, shift));
    if (moment >= 0) entries.push_back({moment, coefficients[at]});
  }
  // With binary variables, different terms can lead to one moment.
  std::ranges::sort(entries, {}, &Forms::Entry::moment);
  for (std::size_t at = 0; at < entries.size();) {
    Forms::Entry entry = entries[at++];
    for (; at < entries.size() && entries[at].moment == entry.moment; ++at) {
      entry.coefficient =
          pooled(mpq_class(pool_[entry.coefficient] + pool_[entries[at].coefficient]));
    }
    if (pool_[entry.coefficient] != 0) forms.add(entry);
  }
  forms.end_form();
}

void Relaxation::add_block(const Basis& basis, Monitor& monitor) {
  const Constraint& constraint = model_->inequalities[basis.inequality].constraint;
  const int rows = constraint.side();
  Block& block = blocks_.emplace_back(Block{basis.inequality, {}, {}, {}});
  for (const Monomial& monomial : basis.monomials) {
    for (int row = 0; row < rows; ++row)
      block.basis.emplace_back(rows)[row] = polynomial_of(1, monomial);
  }
  std::vector<std::vector<int>> coefficients;
  coefficients.reserve(constraint.entries.size());
  for (const Polynomial& entry : constraint.entries) coefficients.push_back(pooled(entry));
  for_each_cell(block.side(), [&](int row, int column, Index /*place*/) {
    if (column == 0) monitor.throw_if_cancelled();
    const int entry = (row % rows * rows) + (column % rows);
    add_form(constraint.entries[entry], coefficients[entry],
             model_->ring.multiply(basis.monomials[row / rows], basis.monomials[column / rows]),
             block.cells);
  });
}

Block Relaxation::restricted(const Block& block, const std::vector<ExactRow>& basis) {
  Block result = without_cells(block, basis);
  const auto old_cell = [&](int row, int column) {
    return block.cells[packed_place(std::max(row, column), std::min(row, column))];
  };
  const auto is_plain = [](const ExactRow& row) {
    return row.size() == 1 && row.begin()->second == 1;
  };
  for_each_cell(result.side(), [&](int row, int column, Index /*place*/) {
    if (is_plain(basis[row]) && is_plain(basis[column])) {
      for (const auto entry : old_cell(basis[row].begin()->first, basis[column].begin()->first))
        result.cells.add(entry);
      return result.cells.end_form();
    }
    ExactRow form;
    for (const auto& [left, left_share] : basis[row]) {
      for (const auto& [right, right_share] : basis[column]) {
        for (const auto [moment, coefficient] : old_cell(left, right))
          form[moment] += left_share * right_share * pool_[coefficient];
      }
    }
    for (const auto& [moment, coefficient] : form) {
      if (coefficient != 0) result.cells.add({moment, pooled(coefficient)});
    }
    result.cells.end_form();
  });
  return result;
}

void Relaxation::restrict(const std::map<int, std::vector<ExactRow>>& bases) {
  for (const auto& [block, basis] : bases) blocks_[block] = restricted(blocks_[block], basis);
  std::erase_if(blocks_, [](const Block& block) { return block.basis.empty(); });
  complete_ = complete_ && bases.empty();
}

}  // namespace planted

#include "sos/span.hpp"

#include <algorithm>

namespace planted {

Span::Span(const Relaxation& relaxation, Monitor& monitor)
    : relaxation_(relaxation), direct_(relaxation.moments().size(), -1), echelon_(static_cast<int>(direct_.size())) {
  for (const Block& block : relaxation.blocks()) {
    for (std::int64_t cell = 0; cell < block.cells.count(); ++cell) {
      const auto entries = block.cells[cell];
      if (entries.size() == 1 && direct_[entries[0].moment] < 0) direct_[entries[0].moment] = starts_.back() + cell;
    }
    starts_.push_back(starts_.back() + block.cells.count());
  }
  auto open = std::ranges::count(direct_, -1);
  const auto add = [&](std::int64_t number) {
    ExactRow row;
    for (const auto [moment, coefficient] : form(number)) {
      if (direct_[moment] < 0) row.emplace(moment, relaxation.pool()[coefficient]);
    }
    if (row.empty()) return;
    monitor.throw_if_cancelled();
    row.emplace(std::ssize(direct_) + number, 1);
    if (echelon_.add(row)) --open;
  };
  // Equalities come first, since their multipliers are free to change.
  const std::int64_t cells = starts_.back();
  for (std::int64_t at = 0; at < relaxation.equalities().count() && open > 0; ++at) add(cells + at);
  for (std::int64_t at = 0; at < cells && open > 0; ++at) add(at);
}

std::pair<int, std::int64_t> Span::locate(std::int64_t form) const {
  const auto start = std::ranges::upper_bound(starts_, form) - 1;
  return {start - starts_.begin(), form - *start};
}

std::span<const Forms::Entry> Span::form(std::int64_t number) const {
  const auto [block, place] = locate(number);
  const auto& blocks = relaxation_.blocks();
  return block < std::ssize(blocks) ? blocks[block].cells[place] : relaxation_.equalities()[place];
}

bool Span::contains(const Polynomial& polynomial) const {
  ExactRow row;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const int moment = relaxation_.find(monomial);
    if (moment < 0) return false;
    if (direct_[moment] < 0) row.emplace(moment, coefficient);
  }
  echelon_.reduce(row);
  return row.empty() || row.begin()->first >= std::ssize(direct_);
}

std::optional<Span::Combination> Span::express(std::vector<mpq_class> coefficients) const {
  const auto count = static_cast<int>(direct_.size());
  ExactRow row;
  for (int moment = 0; moment < count; ++moment) {
    if (direct_[moment] < 0 && coefficients[moment] != 0) row.emplace(moment, coefficients[moment]);
  }
  echelon_.reduce(row);
  if (!row.empty() && row.begin()->first < count) return {};
  Combination combination;
  combination.reserve(row.size() + count);
  for (const auto& [column, negated] : row) {
    combination.emplace_back(column - count, -negated);
    for (const auto [moment, coefficient] : form(column - count)) coefficients[moment] += negated * relaxation_.pool()[coefficient];
  }
  for (int moment = 0; moment < count; ++moment) {
    if (coefficients[moment] == 0) continue;
    const int coefficient = form(direct_[moment]).front().coefficient;
    if (coefficient != Relaxation::one) coefficients[moment] /= relaxation_.pool()[coefficient];
    combination.emplace_back(direct_[moment], std::move(coefficients[moment]));
  }
  return combination;
}

}  // namespace planted

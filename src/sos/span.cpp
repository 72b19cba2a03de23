#include "sos/span.hpp"

#include <algorithm>

namespace planted {

Span::Span(const Relaxation& relaxation, Monitor& monitor)
    : relaxation_(relaxation),
      direct_(relaxation.moments().size(), -1),
      pivots_(static_cast<int>(direct_.size())),
      echelon_(pivots_) {
  for (const Block& block : relaxation.blocks()) {
    for (std::int64_t cell = 0; cell < block.cells.count(); ++cell) {
      const auto entries = block.cells[cell];
      if (entries.size() == 1 && direct_[entries[0].moment] < 0)
        direct_[entries[0].moment] = starts_.back() + cell;
    }
    starts_.push_back(starts_.back() + block.cells.count());
  }
  eliminate(monitor);
}

void Span::eliminate(Monitor& monitor) {
  constexpr double seconds_of_grace = 0.5;
  const double start = monitor.seconds();
  const auto is_open = [&](Forms::Entry entry) { return direct_[entry.moment] < 0; };
  auto open = std::ranges::count(direct_, -1);
  // Short forms first keep the rows sparse. Equalities lead, since their multipliers are free.
  std::vector<std::tuple<bool, std::int64_t, std::int64_t>> order;
  const std::int64_t cells = starts_.back();
  for (std::int64_t number = 0; number < cells + relaxation_.equalities().count() && open > 0;
       ++number) {
    if (const auto length = std::ranges::count_if(form(number), is_open); length > 0)
      order.emplace_back(number < cells, length, number);
  }
  std::ranges::sort(order);
  for (auto next = order.begin(); next != order.end() && open > 0; ++next) {
    if (monitor.should_stop() && monitor.seconds() > start + seconds_of_grace) throw Cancelled();
    const std::int64_t number = std::get<2>(*next);
    ExactRow row;
    for (const auto entry : form(number)) {
      if (is_open(entry)) row.emplace(entry.moment, relaxation_.pool()[entry.coefficient]);
    }
    // Most forms add nothing, which is far quicker to see without the record of how.
    if (ExactRow plain = row; !pivots_.add(plain)) continue;
    row.emplace(std::ssize(direct_) + number, 1);
    echelon_.add(row);
    --open;
  }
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
  return residue(polynomial) == ExactRow();
}

std::optional<ExactRow> Span::residue(const Polynomial& polynomial) const {
  ExactRow row;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const int moment = relaxation_.find(monomial);
    if (moment < 0) return {};
    if (direct_[moment] < 0) row.emplace(moment, coefficient);
  }
  pivots_.reduce(row);
  return row;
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
    for (const auto [moment, coefficient] : form(column - count))
      coefficients[moment] += negated * relaxation_.pool()[coefficient];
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

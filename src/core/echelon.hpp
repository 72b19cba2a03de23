#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace planted {

/// Sparse Gaussian elimination, a row at a time, on doubles or on GMP's exact fractions.
template <class Number>
class Echelon {
 public:
  using Row = std::map<int, Number>;

  /// Columns from `width` on are only carried along, such as a right-hand side.
  explicit Echelon(int width) : width_(width) {}

  /// Subtracts the combination of the rows that clears every pivot column.
  void reduce(Row& row) const {
    // No row holds the pivot of an earlier one, so each is needed at most once in this order.
    std::set<int> due;
    const auto schedule = [&](int column) {
      if (const auto found = row_of_.find(column); found != row_of_.end())
        due.insert(found->second);
    };
    for (const auto& entry : row) schedule(entry.first);
    while (!due.empty()) {
      const auto& [pivot, rest] = rows_[due.extract(due.begin()).value()];
      const auto taken = row.extract(pivot);
      if (taken.empty()) continue;
      for (const auto& [column, value] : rest) {
        const Number change = taken.mapped() * value;
        const auto [entry, is_new] = row.try_emplace(column);
        entry->second -= change;
        if (is_new) schedule(column);
        if (cancels(entry->second, change)) row.erase(entry);
      }
    }
  }

  /// Reduces the row. Unless only carried columns are left, takes it over and returns its pivot:
  /// the first entry of nearly the largest size.
  std::optional<int> add(Row& row) {
    reduce(row);
    const auto end = row.lower_bound(width_);
    if (row.begin() == end) return {};
    const auto size = [](const auto& entry) { return std::abs(approximate(entry.second)); };
    const double largest = size(*std::ranges::max_element(row.begin(), end, {}, size));
    const auto pivot = row.extract(std::find_if(
        row.begin(), end, [&](const auto& entry) { return size(entry) >= largest / 8; }));
    for (auto& entry : row) entry.second /= pivot.mapped();
    row_of_.emplace(pivot.key(), static_cast<int>(rows_.size()));
    rows_.emplace_back(pivot.key(), std::move(row));
    return pivot.key();
  }

  [[nodiscard]] bool is_pivot(int column) const { return row_of_.contains(column); }

  /// Each pivot, whose entry is 1, with the rest of its row, which is cleared of other pivots.
  const std::vector<std::pair<int, Row>>& solved() {
    for (auto row = rows_.rbegin(); row != rows_.rend(); ++row) reduce(row->second);
    return rows_;
  }

 private:
  static double approximate(const Number& number) {
    if constexpr (std::is_floating_point_v<Number>) {
      return number;
    } else {
      return number.get_d();
    }
  }

  static bool cancels(const Number& left, const Number& change) {
    if constexpr (std::is_floating_point_v<Number>) {
      return std::abs(left) <= 1e-10 * std::abs(change);
    } else {
      return left == 0;
    }
  }

  int width_;
  std::vector<std::pair<int, Row>> rows_;
  std::unordered_map<int, int> row_of_;
};

}  // namespace planted

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "tensor/geometry.hpp"

namespace planted {

/// Numbers the multisets of up to `largest_size` indices below `side`: smaller sizes first, and
/// within a size by a sum with one term per ascending element, so that prefixes share their sums.
class Multisets {
 public:
  Multisets(Index side, int largest_size);

  /// The number of the first multiset of a size; one past the largest size gives the total.
  [[nodiscard]] Index first(int size) const { return first_[size]; }
  [[nodiscard]] Index count(int size) const { return first_[size + 1] - first_[size]; }
  /// What an element adds to the number when it has `place` elements before it.
  [[nodiscard]] Index term(int place, Index element) const {
    return place == 0 ? element : terms_[place][element];
  }

  [[nodiscard]] Index number(std::span<const Index> ascending) const;
  /// The ascending elements of the `rank`-th multiset of a size.
  [[nodiscard]] Cell unrank(int size, Index rank) const;
  /// Steps to the next multiset of the same size.
  static void advance(std::span<Index> ascending);

 private:
  std::vector<Index> first_;
  std::vector<std::vector<Index>> terms_;
};

/// Puts the elements of a multiset in each of their orders, calling visit() on each, and leaves
/// them ascending.
template <class Visit>
void for_each_order(std::span<Index> ascending, Visit visit) {
  for (bool more = true; more; more = std::ranges::next_permutation(ascending).found) visit();
}

/// In how many ways the elements of a multiset can be ordered.
Index orderings(std::span<const Index> elements);

}  // namespace planted

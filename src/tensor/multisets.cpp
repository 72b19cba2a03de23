#include "tensor/multisets.hpp"

#include <algorithm>

#include "core/counting.hpp"

namespace planted {

Multisets::Multisets(Index side, int largest_size)
    : first_(largest_size + 2), terms_(largest_size) {
  first_[1] = 1;
  for (int place = 0; place < largest_size; ++place) {
    if (place > 0) {
      // C(element + place, place + 1), by Pascal's rule.
      terms_[place].resize(side + 1);
      for (Index element = 1; element <= side; ++element) {
        terms_[place][element] = terms_[place][element - 1] + term(place - 1, element);
      }
    }
    first_[place + 2] = first_[place + 1] + term(place, side);
  }
}

Index Multisets::number(std::span<const Index> ascending) const {
  const int size = static_cast<int>(ascending.size());
  Index sum = first(size);
  for (int place = 0; place < size; ++place) sum += term(place, ascending[place]);
  return sum;
}

Cell Multisets::unrank(int size, Index rank) const {
  Cell elements{};
  for (int place = size - 1; place > 0; --place) {
    elements[place] = std::ranges::upper_bound(terms_[place], rank) - terms_[place].begin() - 1;
    rank -= term(place, elements[place]);
  }
  elements[0] = rank;
  return elements;
}

void Multisets::advance(std::span<Index> ascending) {
  if (ascending.empty()) return;
  std::size_t place = 0;
  while (place + 1 < ascending.size() && ascending[place] == ascending[place + 1]) {
    ascending[place++] = 0;
  }
  ++ascending[place];
}

Index orderings(std::span<const Index> elements) {
  Index repeats = 1;
  for (auto element = elements.begin(); element != elements.end(); ++element) {
    repeats *= 1 + std::count(elements.begin(), element, *element);
  }
  return factorial(std::ssize(elements)) / repeats;
}

}  // namespace planted

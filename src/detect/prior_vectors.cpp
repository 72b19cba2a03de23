#include "detect/prior_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "limits/logarithms.hpp"

namespace planted {

PriorVectors::PriorVectors(Index n, Index k, Prior prior, Index most, std::uint64_t seed)
    : n_(n), k_(k), prior_(k == n ? Prior::exact : prior), seed_(seed) {
  const double all = std::round(prior_ == Prior::exact ? std::exp(log_sign_vectors(n, k))
                                                       : (std::pow(3.0, n) - 1) / 2);
  exact_ = all <= static_cast<double>(most);
  count_ = exact_ ? static_cast<Index>(all) : most;
  if (!exact_ || prior_ != Prior::exact) return;
  binomials_.assign(k + 1, std::vector<double>(n, 1));
  for (Index row = 1; row <= k; ++row) {
    std::exclusive_scan(binomials_[row - 1].begin(), binomials_[row - 1].end(),
                        binomials_[row].begin(), 0.0);
  }
}

double PriorVectors::enumerate(Index number, Factor& signs) const {
  if (prior_ == Prior::bernoulli) {
    // In base 3 with the digits -1, 0 and 1, the positive numbers are one of each pair of vectors.
    for (Index rest = number + 1, index = 0; rest > 0; rest = (rest + 1) / 3, ++index) {
      if (rest % 3 == 0) continue;
      signs.support.push_back(index);
      signs.weights.push_back(rest % 3 == 1 ? 1 : -1);
    }
    const double density = static_cast<double>(k_) / static_cast<double>(n_);
    const Index size = std::ssize(signs.support);
    return 2 * std::pow(density / 2, size) * std::pow(1 - density, n_ - size);
  }
  signs.weights.push_back(1);
  for (Index place = 1; place < k_; ++place, number /= 2)
    signs.weights.push_back(number % 2 == 0 ? 1 : -1);
  // What is left numbers the support, as a sum of C(index, place + 1).
  signs.support.resize(k_);
  auto rest = static_cast<double>(number);
  for (Index place = k_ - 1; place >= 0; --place) {
    const std::vector<double>& row = binomials_[place + 1];
    signs.support[place] = std::ranges::upper_bound(row, rest) - row.begin() - 1;
    rest -= row[signs.support[place]];
  }
  return 1 / static_cast<double>(count_);
}

void PriorVectors::draw(RandomStream& random, Factor& signs) const {
  if (prior_ == Prior::exact) {
    signs.support = random.distinct(k_, n_);
    std::ranges::sort(signs.support);
  } else {
    const double log_absent = std::log1p(-static_cast<double>(k_) / static_cast<double>(n_));
    const auto gap = [&] { return static_cast<Index>(std::log1p(-random.uniform()) / log_absent); };
    for (Index index = gap(); index < n_; index += 1 + gap()) signs.support.push_back(index);
  }
  signs.weights.resize(signs.support.size());
  std::ranges::generate(signs.weights, [&] { return random.sign(); });
}

void PriorVectors::for_each(Index begin, Index end,
                            const std::function<bool(const Factor&, double)>& visit) const {
  RandomStream random(
      {.seed = seed_, .purpose = Purpose::prior, .task = static_cast<std::uint32_t>(begin)});
  Factor signs;
  for (Index number = begin; number < end; ++number) {
    signs.support.clear();
    signs.weights.clear();
    if (!exact_) draw(random, signs);
    const double weight = exact_ ? enumerate(number, signs) : 1 / static_cast<double>(count_);
    if (!visit(signs, weight)) return;
  }
}

}  // namespace planted

#include "spike/sizes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <vector>

#include "spike/tail_bounds.hpp"

namespace planted {
namespace {

/// ln of how much likelier than unit noise values are under the Gaussian that fits them best with
/// at least that variance, less the half of their squares that every law shares.
double log_fit(double count, double scatter) {
  const double variance = std::max(1.0, scatter / count);
  return -((count * std::log(variance)) + (scatter / variance)) / 2;
}

}  // namespace

// The indices left out are noise, and those kept follow a law fitted to them: a Gaussian about
// zero, or one about plus and minus a common magnitude. The second is narrow for a flat spike,
// which then admits no index that is merely high for noise. Choosing the support has its price.
Index choose_size(std::span<const double> slope, double noise, bool nonnegative) {
  constexpr double precision = 1e-6;
  std::vector<double> scores(slope.size());
  std::ranges::transform(slope, scores.begin(), [&](double entry) {
    return nonnegative ? std::max(0.0, entry) : std::abs(entry);
  });
  const double unit = std::max(noise, precision * std::ranges::max(scores));
  if (unit == 0) return 1;
  for (double& score : scores) score /= unit;
  // Below 1 a score is kept only by a dense factor, so those need no sorting.
  const auto faint = std::ranges::partition(scores, [](double score) { return score > 1; }).begin();
  std::ranges::sort(scores.begin(), faint, std::greater());

  const Index size = std::ssize(scores);
  Index best = 1;
  double best_worth = std::numeric_limits<double>::lowest();
  double log_supports = 0;
  double sum = 0;
  double squares = 0;
  for (Index k = 1; k <= size; ++k) {
    sum += scores[k - 1];
    squares += scores[k - 1] * scores[k - 1];
    if (k > faint - scores.begin() && k < size) continue;
    const auto count = static_cast<double>(k);
    log_supports =
        k == size ? 0 : log_supports + std::log(static_cast<double>(size - k + 1) / count);
    const double about_zero =
        log_fit(count, squares) + (nonnegative ? count * std::numbers::ln2 : 0);
    const double about_magnitude = log_fit(count, squares - (sum * sum / count)) -
                                   (nonnegative ? 0 : count * std::numbers::ln2);
    const double worth = (squares / 2) + std::max(about_zero, about_magnitude) - log_supports -
                         log_size_price(size, k);
    if (worth > best_worth) {
      best_worth = worth;
      best = k;
    }
  }
  return best;
}

}  // namespace planted

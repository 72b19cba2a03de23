#include "limits/low_degree.hpp"

#include <algorithm>
#include <cmath>

#include "core/distributions.hpp"
#include "limits/logarithms.hpp"

namespace planted {
namespace {

/// Counts the words of one even length that use each of j letters a positive even number of times.
class EvenWords {
 public:
  explicit EvenWords(Index most_letters) : log_counts_(most_letters + 1, log_of_zero) {
    log_counts_[0] = 0;
    for (Index count = 0; count <= most_letters; ++count) {
      const auto letters = static_cast<double>(count);
      log_old_letter_.push_back(2 * std::log(letters));
      log_new_letter_.push_back(std::log(letters * ((2 * letters) - 1)));
    }
  }

  [[nodiscard]] Index length() const { return 2 * pairs_; }

  /// T(h, j) = j^2 T(h - 1, j) + j (2 j - 1) T(h - 1, j - 1).
  void add_pair() {
    ++pairs_;
    for (Index letters = most_used(); letters > 0; --letters) {
      log_counts_[letters] = log_add(log_old_letter_[letters] + log_counts_[letters],
                                     log_new_letter_[letters] + log_counts_[letters - 1]);
    }
    log_counts_[0] = log_of_zero;
  }

  [[nodiscard]] double log_total(const std::vector<double>& log_alphabets) const {
    double sum = log_of_zero;
    for (Index letters = 1; letters <= most_used(); ++letters)
      sum = log_add(sum, log_alphabets[letters] + log_counts_[letters]);
    return sum;
  }

 private:
  [[nodiscard]] Index most_used() const { return std::min(pairs_, std::ssize(log_counts_) - 1); }

  Index pairs_ = 0;
  std::vector<double> log_counts_;
  std::vector<double> log_old_letter_;
  std::vector<double> log_new_letter_;
};

}  // namespace

std::vector<double> log_shared_sets(Index n, Index k, Prior prior, Index most) {
  const bool exact = prior == Prior::exact;
  std::vector<double> logs{0};
  for (Index taken = 0; taken < std::min(most, exact ? k : n); ++taken) {
    const auto left = static_cast<double>(n - taken);
    const double chance = exact ? static_cast<double>(k - taken) / left
                                : static_cast<double>(k) / static_cast<double>(n);
    logs.push_back(logs.back() + std::log(chance * chance * left / static_cast<double>(taken + 1)));
  }
  return logs;
}

// Expanding (k <x, x'>)^pd gives a term for each word of indices. The signs cancel all but those in
// which every index occurs an even number of times.
LowDegreeNorm::LowDegreeNorm(const SpikeProblem& problem, Prior prior, int degree,
                             Monitor& monitor) {
  const Index k = problem.k[0];
  const std::vector<double> log_sets =
      log_shared_sets(problem.sizes[0], k, prior, Index{problem.order} * degree / 2);
  EvenWords words(std::ssize(log_sets) - 1);
  monitor.begin_stage("low-degree norm", 2 * std::log(degree));
  for (int d = 1; d <= degree && !monitor.should_stop(); ++d) {
    const Index power = Index{problem.order} * d;
    while (words.length() < power) words.add_pair();
    const double log_moment = words.length() == power ? words.log_total(log_sets) : log_of_zero;
    log_coefficients_.push_back(log_moment - (static_cast<double>(power) * std::log(k)) -
                                log_gamma(d + 1));
    monitor.advance((2 * d) - 1);
  }
}

double LowDegreeNorm::log_advantage(double snr) const {
  const double log_snr = std::log(snr);
  double sum = log_of_zero;
  for (int d = 1; d <= degree(); ++d)
    sum = log_add(sum, (2 * d * log_snr) + log_coefficients_[d - 1]);
  return sum;
}

double LowDegreeNorm::threshold() const {
  return least_enough([&](double snr) { return log_advantage(snr) >= 0; }, 1e-13);
}

}  // namespace planted

#pragma once

#include <atomic>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "spike/piece_pool.hpp"
#include "spike/problem.hpp"
#include "tensor/residual.hpp"
#include "tensor/split.hpp"

// Step 1 of Choo and d'Orsi's Algorithm 2. Candidates are screened in float, and every one that
// rounding could make the best is scored again in double from the array itself. The answer
// therefore depends on neither the instruction set nor the threads.
namespace planted {

/// One of Algorithm 1's copies, times sqrt 2: Y + side * sigma Z. Without a split, Y itself.
struct Copy {
  const Residual* residual;
  const Split* split;
  int side;

  /// As Residual::contract.
  [[nodiscard]] std::vector<double> contract(std::span<const Factor> factors, int free_mode,
                                             std::span<const Index> indices) const;
  /// The contraction of every mode.
  [[nodiscard]] double value(std::span<const Factor> factors) const;
};

/// The best candidate so far, shared by the threads.
class Incumbent {
 public:
  Incumbent(const Copy& copy, const SpikeProblem& problem) : copy_(copy), problem_(&problem) {}

  /// Scores a candidate with weights +1 and -1, and keeps it if it is the best. Ties go to the
  /// lexicographically first supports, and then to + before -.
  void offer(std::vector<Factor> signs);
  /// Keeps this candidate even if it is not the best. Not while others are offered.
  void adopt(std::vector<Factor> signs);

  /// Each factor starts with +1, and the strength is the copy's value there, not normalised.
  [[nodiscard]] Spike best() const;

  /// Describes the float scores: sums over a table of this scale, whose entries are within 1, in
  /// which no term passes through more than `additions` roundings.
  void screen_with(double scale, double additions);

  /// The least float score that may belong to a better candidate.
  [[nodiscard]] float floor() const {
    return static_cast<float>((merit_.load(std::memory_order_relaxed) * scale_) - tolerance_);
  }

 private:
  Copy copy_;
  const SpikeProblem* problem_;
  mutable std::mutex mutex_;
  std::atomic<double> merit_ = -std::numeric_limits<double>::infinity();
  Spike best_;
  double scale_ = 1;
  double tolerance_ = 0;
};

/// The number of ways to give `picks` more indices, out of `available`, each a sign.
double completions(Index available, Index picks);

/// These offer every candidate that could be the best, with problem.k non-zeros and no erased
/// index, in the pieces that they can borrow.
void search_symmetric(const Copy& copy, const SpikeProblem& problem, Incumbent& incumbent,
                      const Trade& trade, Monitor& monitor);
void search_general(const Copy& copy, const SpikeProblem& problem, Incumbent& incumbent,
                    const Trade& trade, Monitor& monitor);

/// The factors in the order that the search takes them. The last has the most candidates, and the
/// general model solves it in closed form.
std::vector<int> search_order(const SpikeProblem& problem);

}  // namespace planted

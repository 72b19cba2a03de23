#pragma once

#include <vector>

#include "spike/problem.hpp"

// What one exact search of pure noise costs. A strong spike lets it prune more, and costs less.
namespace planted {

/// A unit of work is about a nanosecond of one core.
inline constexpr double work_in_a_few_seconds = 4e9;

/// The work of the enumeration, which follows that of reading the array.
double log_search_work(const SpikeProblem& problem, const std::vector<Index>& t);

/// Of an array of floats in the symmetric model, and of the search's table.
double search_bytes(const SpikeProblem& problem);

/// The pace of the symmetric model's search on the threads at hand.
class SearchPace {
 public:
  /// Times real searches of a small array, for some tens of milliseconds.
  SearchPace(const SpikeProblem& problem, bool split);

  [[nodiscard]] double log_seconds(Index t) const;

 private:
  SpikeProblem problem_;
  double seconds_per_cell_ = 0;
  double seconds_per_work_ = 0;
};

}  // namespace planted

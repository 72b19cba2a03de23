#pragma once

#include "sweep/grid.hpp"

namespace planted {

/// A test of one outcome, such as "error<=0.05".
class SuccessRule {
 public:
  /// Throws InputError.
  SuccessRule(std::string_view text, const Experiment& experiment);

  bool operator()(std::span<const double> outcomes) const {
    const double value = outcomes[outcome_];
    return value == bound_ ? allows_equal_
                           : (value < bound_ && allows_less_) || (value > bound_ && allows_more_);
  }

 private:
  std::size_t outcome_;
  double bound_;
  bool allows_less_;
  bool allows_equal_;
  bool allows_more_;
};

/// Fills in the cells and the thresholds. The outcomes are by trial, and empty if it has no row.
void summarise(const SweepGrid& grid, const std::vector<TrialOutcome>& outcomes,
               const SuccessRule& succeeded, SweepResult& result);

}  // namespace planted

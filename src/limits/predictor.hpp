#pragma once

#include <vector>

#include "limits/maxima.hpp"
#include "limits/overlaps.hpp"
#include "spike/problem.hpp"

namespace planted {

/// How brute force is run, as in RecoverOptions.
struct BruteForceVariant {
  Contraction contraction = Contraction::symmetric;
  bool split = true;
};

/// The chance that brute force finds every support of one flat spike, in either model. The
/// problem's sign says whether that of the strength is known. Candidates' scores are taken as
/// independent, as they are for t = 1. Without the split, so are the search and the reading of the
/// support.
class SuccessPredictor {
 public:
  SuccessPredictor(SpikeProblem problem, std::vector<Index> t, const BruteForceVariant& variant);

  [[nodiscard]] double chance(double snr) const;
  /// The least strength, over sigma, that has this chance.
  [[nodiscard]] double snr_for(double wanted_chance) const;

 private:
  /// Of reading one factor's support, given the class of the search's winner.
  [[nodiscard]] double reading_chance(double strength, const std::vector<OverlapClass>& winner,
                                      int factor) const;

  SpikeProblem problem_;
  std::vector<Index> t_;
  BruteForceVariant variant_;
  std::vector<std::vector<OverlapClass>> classes_;  ///< Each has an entry per factor.
  std::vector<ScoreGroup> scores_;                  ///< Per class, for a strength of 1.
};

}  // namespace planted

#pragma once

#include <optional>
#include <vector>

#include "baseline/plain_array.hpp"
#include "core/monitor.hpp"
#include "spike/problem.hpp"

// The baselines of docs/baselines.md. Each chooses supports, with weights for a fit to start from.
namespace planted {

/// For a method's one component.
struct BaselineTask {
  const PlainArray& array;  ///< Not all zero.
  const SpikeProblem& problem;
  const RecoverOptions& options;
  double sigma;  ///< Of the noise in an entry, with the missing ones counted as zero.
  Monitor& monitor;
};

struct Proposal {
  std::vector<Factor> modes;
  std::optional<double> upper_bound = {};  ///< On the merit.
};

Proposal by_spectral(const BaselineTask& task);
Proposal by_unfolding(const BaselineTask& task);
Proposal by_partial_trace(const BaselineTask& task);
Proposal by_truncated_power(const BaselineTask& task);
Proposal by_diagonal_thresholding(const BaselineTask& task);
Proposal by_covariance_thresholding(const BaselineTask& task);
Proposal by_entrywise_thresholding(const BaselineTask& task);
Proposal by_basic_sdp(const BaselineTask& task);
Proposal by_sum_of_squares(const BaselineTask& task);

/// Weights for supports that were chosen without any: the unfolding method's, on their block.
Proposal with_spectral_weights(const BaselineTask& task, std::vector<Factor> supports);

int default_restarts(const SpikeProblem& problem);

}  // namespace planted

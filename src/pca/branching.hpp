#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pca/reduced_matrix.hpp"

namespace planted {

/// The supports that hold all the fixed variables, and otherwise only candidates.
class SupportNode {
 public:
  /// The variables ascend.
  SupportNode(std::vector<Index> fixed, Variables candidates);

  [[nodiscard]] const std::vector<Index>& fixed() const { return fixed_; }
  [[nodiscard]] std::vector<Index> candidates() const;

 private:
  std::vector<Index> fixed_;
  std::vector<std::uint64_t> candidate_bits_;  ///< Thousands of wide nodes can wait at once.
};

struct Branches {
  /// At most k variables whose block reaches the threshold. If there are any, nothing is settled.
  std::optional<std::vector<Index>> excess = {};
  /// Likeliest first. If a block of at most k variables in the node exceeds, one in these does.
  std::vector<SupportNode> children = {};
};

/// Throws Cancelled if the meter does.
Branches branch(const CovarianceMatrix& covariance, Index k, const SupportNode& node,
                double threshold, WorkMeter& meter);

}  // namespace planted

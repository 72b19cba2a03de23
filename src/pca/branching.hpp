#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "pca/reduced_matrix.hpp"

namespace planted {

/// The caps of a node's candidates, which its children start from.
struct InheritedCaps {
  /// The only one for which they hold. With nothing fixed, they also hold for any higher.
  std::optional<double> threshold;
  std::vector<Index> variables;
  Vector caps;
};

/// The supports that hold all the fixed variables, and otherwise only candidates.
class SupportNode {
 public:
  /// The variables ascend.
  SupportNode(std::vector<Index> fixed, Variables candidates,
              std::shared_ptr<const InheritedCaps> inherited = {}, double stretch = 1);

  [[nodiscard]] const std::vector<Index>& fixed() const { return fixed_; }
  [[nodiscard]] std::vector<Index> candidates() const;
  /// For some of the candidates, in ascending order.
  [[nodiscard]] Vector first_caps(Variables variables, double threshold) const;

 private:
  std::vector<Index> fixed_;
  std::vector<std::uint64_t> candidate_bits_;  ///< Thousands of wide nodes can wait at once.
  std::shared_ptr<const InheritedCaps> inherited_;
  double stretch_;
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

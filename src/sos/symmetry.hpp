#pragma once

#include <vector>

#include "poly/terms.hpp"

namespace planted {

struct WorkingModel;

/// The changes of the variables' signs that leave a model as it is. A moment that one of them
/// negates can be taken as zero, which splits every matrix into blocks.
class SignSymmetry {
 public:
  explicit SignSymmetry(const WorkingModel& model);
  /// From each variable's parity.
  explicit SignSymmetry(std::vector<Monomial> parities) : parities_(std::move(parities)) {}

  /// The numbers of the generating flips that negate the monomial.
  [[nodiscard]] Monomial parity(const Monomial& monomial) const;
  /// The variables that each generating flip negates.
  [[nodiscard]] std::vector<std::vector<int>> flips() const;

 private:
  std::vector<Monomial> parities_;
};

}  // namespace planted

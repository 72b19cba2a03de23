#pragma once

#include "core/monitor.hpp"
#include "verify/loss_checker.hpp"

namespace planted {

/// A proof for check_loss(), which takes the same points and labels.
LossProof prove_loss(const Matrix& points, std::span<const int> labels, Monitor& monitor);

}  // namespace planted

#pragma once

#include <span>

#include "core/dense.hpp"
#include "planted/loss_proof.hpp"

namespace planted {

/// Each point is a row, exactly as the user gave it. The labels run from 0, with none unused.
LossGuarantee check_loss(const Matrix& points, std::span<const int> labels, const LossProof& proof);

}  // namespace planted

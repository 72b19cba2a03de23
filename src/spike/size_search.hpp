#pragma once

#include <span>

#include "core/monitor.hpp"
#include "spike/beam_method.hpp"
#include "spike/power.hpp"
#include "spike/problem.hpp"
#include "tensor/residual.hpp"

namespace planted {

/// The spike of any size that noise explains worst, in a measured residual, under the better of one
/// or two models. Their k is not used. With two, the first is symmetric, and the general one must
/// lead it by the given factor.
Spike find_any_size(const Residual& residual, std::span<const SpikeProblem> models,
                    double general_lead, const BeamSettings& settings, Monitor& monitor);

/// ln of the union bound for a spike of a size that the data chose, taking the noise as Gaussian.
double log_bound_of(const Gradient& gradient, const SpikeProblem& model, const Spike& spike,
                    double sigma);

}  // namespace planted

#pragma once

#include <optional>

#include "cluster/fitter.hpp"

namespace planted {

/// Searches sketches of a wide sample, and fits what they show to every column. Nothing if the rows
/// have no principal axes, or k is given and some cluster stays empty.
std::optional<Mixture> search_wide(Sample sample, const ClusterOptions& options, Monitor& monitor);

}  // namespace planted

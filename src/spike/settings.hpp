#pragma once

#include "planted/recover.hpp"

namespace planted {

/// No more components than this are listed unless the options give their number.
inline constexpr int most_automatic_components = 100;

/// Checks the options that mean the same for every model and storage. Its lists of modes are then
/// ascending, without all_indices. Throws InputError.
void settle_common(const Shape& shape, RecoverOptions& options);

bool is_significant(const Significance& significance, const RecoverOptions& options);

}  // namespace planted

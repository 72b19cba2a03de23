#pragma once

#include "planted/recover.hpp"

namespace planted::testing {

inline Component one_component(const TensorView& view, RecoverOptions options) {
  options.components = 1;
  return recover(view, options).components.at(0);
}

}  // namespace planted::testing

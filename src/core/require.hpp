#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "planted/error.hpp"

namespace planted {

template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
void require(bool condition, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (!condition) reject(message, std::forward<Arguments>(arguments)...);
}

}  // namespace planted

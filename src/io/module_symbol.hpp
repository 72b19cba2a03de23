#pragma once

#include <dlfcn.h>

#include <string_view>

#include "core/require.hpp"

namespace planted {

/// Loads a module from the program's run path, for good. A failure's message starts with `loss`.
inline void* module_symbol(const char* file, const char* symbol, int scope, std::string_view loss) {
  void* const module = dlopen(file, RTLD_LAZY | scope);
  void* const found = module == nullptr ? nullptr : dlsym(module, symbol);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message.
  if (found == nullptr) reject("{}: {}", loss, dlerror());
  return found;
}

}  // namespace planted

#include "io/modules.hpp"

#include <dlfcn.h>

#include "core/require.hpp"

namespace planted {
namespace {

template <class Calls>
const Calls& calls_of_module(const char* file) {
  void* const module = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own message.
  if (module == nullptr) reject("its reader cannot be loaded: {}", dlerror());
  const void* const calls = dlsym(module, "planted_calls");
  require(calls != nullptr, "its reader, {}, belongs to another release", file);
  return *static_cast<const Calls*>(calls);
}

}  // namespace

const MatlabCalls& matlab_calls() { return calls_of_module<MatlabCalls>("libplanted_matlab.so"); }
const ZipCalls& zip_calls() { return calls_of_module<ZipCalls>("libplanted_zip.so"); }

}  // namespace planted

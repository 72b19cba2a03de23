#include "io/modules.hpp"

#include "io/module_symbol.hpp"

namespace planted {
namespace {

template <class Calls>
const Calls& calls_of_module(const char* file) {
  return *static_cast<const Calls*>(
      module_symbol(file, "planted_calls", RTLD_LOCAL, "its reader cannot be loaded"));
}

}  // namespace

const MatlabCalls& matlab_calls() { return calls_of_module<MatlabCalls>("libplanted_matlab.so"); }
const ZipCalls& zip_calls() { return calls_of_module<ZipCalls>("libplanted_zip.so"); }

}  // namespace planted

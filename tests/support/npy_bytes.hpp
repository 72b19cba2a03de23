#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace planted::testing {

/// A .npy file whose entries are these bytes, whatever the header says.
template <class Entry>
std::string npy_bytes(std::string_view type, std::string_view shape,
                      const std::vector<Entry>& entries, std::string_view fortran = "False") {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type, fortran, shape);
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + fmt::format("{:117}\n", header) +
         std::string(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Entry));
}

}  // namespace planted::testing

#pragma once

#include "io/file_access.hpp"
#include "planted/coordinate_files.hpp"

// The text formats of docs/hypergraphs.md. Both take UTF-8, and throw InputError.
namespace planted {

RecoverInput parse_tns(const MappedFile& file);
RecoverInput parse_edge_list(std::string_view text);

}  // namespace planted

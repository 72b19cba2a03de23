#pragma once

#include "io/file_access.hpp"
#include "planted/coordinate_files.hpp"

// The text formats that list entries or edges. They take UTF-8, and throw InputError.
namespace planted {

/// Whether it starts as Tensor Toolbox's files do.
bool has_toolbox_header(std::string_view text);
RecoverInput parse_tns(const MappedFile& file);
/// The same from a table of doubles in C order.
RecoverInput coordinates_of_rows(const Tensor& rows);

bool is_matrix_market(std::string_view text);
RecoverInput parse_matrix_market(const MappedFile& file);

/// Unless the user has `vouched` that these are edges, a text that looks like a table is refused.
RecoverInput parse_edge_list(std::string_view text, std::optional<char> delimiter, bool vouched);

}  // namespace planted

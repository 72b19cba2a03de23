#pragma once

#include "io/table_head.hpp"

// Which of a text's first rows names the columns, and which starts the data.
namespace planted {

/// Places among a head's rows.
struct HeaderPlace {
  Index names = -1;
  Index data = 0;

  [[nodiscard]] bool has_names() const { return names >= 0; }
};

/// `line` is the header's if the user gave it, or 0 for none. Throws InputError if it is in doubt.
HeaderPlace find_header(const TableHead& head, std::optional<Index> line);

std::vector<std::string> header_cells(const TableHead& head, const TextRecord& row);

/// The width without the empty columns that trailing separators make.
Index filled_width(const TableHead& head, Index first_row);

}  // namespace planted

#pragma once

#include "io/records.hpp"

// How an edge list is laid out, judged from its first lines.
namespace planted {

enum class EdgeColumn { node, nodes, weight, other };

/// What a header's word means, whatever number follows it, as in node_2.
EdgeColumn role_of(std::string_view name);

bool is_comment(const TextRecord& row);

/// The mark that most of the first lines have, or else blanks.
char edge_delimiter(std::string_view text);

/// It may be a comment, or come after comments, or after titles that are narrower or stand apart.
std::optional<TextRecord> edge_header(std::string_view text, char delimiter);

/// Whether its header names columns of nodes, and none of values.
bool has_edge_header(std::string_view text, std::optional<char> delimiter);

}  // namespace planted

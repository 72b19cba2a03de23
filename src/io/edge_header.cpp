#include "io/edge_header.hpp"

#include <algorithm>
#include <array>

#include "io/cells.hpp"

namespace planted {
namespace {

/// A spreadsheet's errors start with # too, and it may name its delimiter in a line of its own.
bool is_comment_line(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t,;|\r\n"));
  if (is_one_of(word, {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"})) return false;
  return line.starts_with("sep=") || trimmed(line).starts_with('#') ||
         trimmed(line).starts_with('%');
}

bool names_nodes(const TextRecord& row) {
  int nodes = 0;
  for (Index cell = 0; cell < row.filled(); ++cell) {
    const EdgeColumn role = role_of(row[cell]);
    if (role == EdgeColumn::nodes) return true;
    nodes += role == EdgeColumn::node ? 1 : 0;
  }
  return nodes >= 2;
}

/// As numpy.savetxt writes one. Every word must be a column's, or it is only a comment.
std::optional<TextRecord> commented_header(const TextRecord& comment, char delimiter) {
  const std::string_view line = trimmed(first_line(comment.onwards));
  RecordReader reader(trimmed(line.substr(1)), delimiter, comment.line);
  const TextRecord* row = reader.next();
  if (row == nullptr || row->filled() < 2) return {};
  for (Index cell = 0; cell < row->filled(); ++cell) {
    if (role_of((*row)[cell]) == EdgeColumn::other) return {};
  }
  return *row;
}

Index cells_with_text(const TextRecord& row) {
  Index count = 0;
  for (Index cell = 0; cell < row.filled(); ++cell) count += row[cell].empty() ? 0 : 1;
  return count;
}

/// Nodes that are called v1, v2 and so on make every line look like a header.
bool is_like_the_next(const TextRecord& row, RecordReader& reader) {
  const auto is_numbered = [](const TextRecord& line) {
    for (Index cell = 0; cell < line.filled(); ++cell) {
      const std::string_view name = trimmed(line[cell]);
      if (role_of(name) != EdgeColumn::node || !only_digits(name.substr(name.size() - 1)))
        return false;
    }
    return true;
  };
  if (!is_numbered(row)) return false;
  while (const TextRecord* next = reader.next()) {
    if (next->filled() > 0 && !is_comment(*next)) return is_numbered(*next);
  }
  return false;
}

/// The row is copied, since reading on replaces it.
std::optional<TextRecord> unless_an_edge(TextRecord row, RecordReader& reader,
                                         std::optional<TextRecord> otherwise) {
  if (is_like_the_next(row, reader)) return otherwise;
  return row;
}

}  // namespace

EdgeColumn role_of(std::string_view name) {
  name = trimmed(name);
  name = name.substr(0, name.find_last_not_of("0123456789_ ") + 1);
  if (is_one_of(name, {"count", "counts", "weight", "weights"})) return EdgeColumn::weight;
  if (is_one_of(name, {"nodes", "members", "vertices", "edge", "hyperedge"})) {
    return EdgeColumn::nodes;
  }
  const bool node = is_one_of(name, {"node", "vertex", "member", "source", "target", "from", "to",
                                     "src", "dst", "u", "v", "w", "i", "j", "k", "l"});
  return node ? EdgeColumn::node : EdgeColumn::other;
}

bool is_comment(const TextRecord& row) { return is_comment_line(row.onwards.substr(0, 64)); }

char edge_delimiter(std::string_view text) {
  constexpr std::string_view marks = "\t;,|";
  std::array<int, marks.size()> counts{};
  int lines = 0;
  text = text.substr(0, 1U << 20U);
  while (!text.empty() && lines < 1000) {
    const std::string_view line = first_line(text);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (trimmed(line).empty() || is_comment_line(line)) continue;
    ++lines;
    for (std::size_t mark = 0; mark < marks.size(); ++mark) {
      counts[mark] += trimmed(line).find(marks[mark]) != std::string_view::npos ? 1 : 0;
    }
  }
  const auto* most = std::ranges::max_element(counts);
  return 10 * *most > lines ? marks[most - counts.begin()] : ' ';
}

std::optional<TextRecord> edge_header(std::string_view text, char delimiter) {
  constexpr int most_titles = 10;
  std::optional<TextRecord> commented;
  RecordReader reader(text, delimiter);
  Index widest_title = 0;
  Index next_line = 0;
  for (int titles = 0; titles <= most_titles;) {
    const TextRecord* row = reader.next();
    if (row == nullptr) break;
    if (row->filled() == 0) continue;
    if (is_comment(*row)) {
      const auto words = titles == 0 ? commented_header(*row, delimiter) : std::nullopt;
      if (words && names_nodes(*words)) commented = words;
      continue;
    }
    // Below the first line, u and v are more likely nodes.
    const bool stands_out = (row->filled() > widest_title || row->line > next_line) &&
                            std::ssize(row->letters) > 2 * row->filled();
    if (names_nodes(*row) && (titles == 0 || stands_out)) {
      return unless_an_edge(*row, reader, std::move(commented));
    }
    if (commented || only_digits((*row)[0])) break;
    widest_title = std::max(widest_title, cells_with_text(*row));
    next_line = reader.line();
    ++titles;
  }
  return commented;
}

bool has_edge_header(std::string_view text, std::optional<char> delimiter) {
  const auto header = edge_header(text, delimiter.value_or(edge_delimiter(text)));
  for (Index cell = 0; header && cell < header->filled(); ++cell) {
    if (is_value_name((*header)[cell])) return false;
  }
  return header.has_value();
}

}  // namespace planted

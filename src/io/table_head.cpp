#include "io/table_head.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace planted {
namespace {

void count_cell(std::string_view cell, CellCounts& counts) {
  const auto value = parse_cell(cell);
  counts.words += value ? 0 : 1;
  counts.numbers += value && !std::isnan(*value) ? 1 : 0;
}

std::span<const TextRecord> later_half(const TableHead& head) {
  return std::span(head.rows).subspan(head.rows.size() / 2);
}

TableHead cut_head(std::string_view text, char delimiter, Index header_line) {
  constexpr Index most_rows = 100;
  TableHead head{.delimiter = delimiter};
  RecordReader reader(text, delimiter);
  // The wrong delimiter can make all the rest of a file one quotation.
  const Index last_line = std::min<Index>(header_line, std::ssize(text)) + (20 * most_rows);
  while (const TextRecord* row = reader.next(last_line)) {
    if (row->line >= header_line) head.rows.push_back(*row);
    if (std::ssize(head.rows) == most_rows) break;
  }
  std::map<Index, Index> widths;
  for (const TextRecord& row : later_half(head)) ++widths[row.size()];
  for (Index most = 0; const auto& [width, rows] : widths) {
    if (rows >= most) std::tie(head.width, most) = std::pair(width, rows);
  }
  for (Index column = 0; column < head.width; ++column) {
    CellCounts counts;
    for (const TextRecord& row : later_half(head)) count_cell(row[column], counts);
    if (counts.numbers >= std::max<Index>(1, counts.words)) head.numeric.push_back(column);
  }
  return head;
}

/// How well a delimiter reads the rows. The members are in order of weight.
struct DelimiterMerit {
  bool finds_numbers = false;
  bool leaves_no_words = true;
  bool fits_a_header = false;
  Index digits_in_numbers = 0;
  bool splits_evenly = false;

  auto operator<=>(const DelimiterMerit&) const = default;
};

DelimiterMerit merit_of(const TableHead& head) {
  DelimiterMerit merit{.finds_numbers = !head.numeric.empty(), .splits_evenly = head.width > 1};
  for (const TextRecord& row : later_half(head)) {
    merit.splits_evenly &= row.size() == head.width;
    for (Index column = 0; column < row.size(); ++column) {
      const bool word = !parse_cell(row[column]);
      merit.leaves_no_words &= !word;
      merit.digits_in_numbers += word ? 0 : std::ranges::count_if(row[column], [](char letter) {
        return letter >= '0' && letter <= '9';
      });
    }
  }
  merit.fits_a_header =
      merit.finds_numbers && std::ranges::any_of(head.rows, [&](const TextRecord& row) {
        const Index shortfall = head.width - row.size();
        if (row.size() < 2 || shortfall < 0 || shortfall > 1) return false;
        const CellCounts counts = head.count(row);
        return counts.numbers == 0 && counts.words > 0;
      });
  return merit;
}

/// Spaces also occur inside names, as in the labels "group 1", and between thousands.
bool spaces_may_separate(const TableHead& head, TableContent content) {
  const std::string_view line = trimmed(first_line(head.rows.back().onwards));
  if (line.find('\t') != std::string_view::npos) return false;
  return content == TableContent::numbers || line.starts_with('"') ||
         only_digits(line.substr(0, 1));
}

}  // namespace

CellCounts TableHead::count(const TextRecord& row) const {
  CellCounts counts;
  for (const Index column : numeric) count_cell(row[column], counts);
  return counts;
}

TableHead read_head(std::string_view text, const TableOptions& options, TableContent content) {
  const Index header_line = options.header.value_or(0);
  if (options.delimiter) return cut_head(text, *options.delimiter, header_line);
  // The first wins a tie, as in a file of one column.
  const std::string_view candidates = options.decimal == ',' ? ";\t,| " : ",;\t| ";
  TableHead best = cut_head(text, candidates[0], header_line);
  DelimiterMerit best_merit = merit_of(best);
  const std::string_view seen = text.substr(0, 1U << 14U);
  for (const char delimiter : candidates.substr(1)) {
    if (seen.find(delimiter) == std::string_view::npos) continue;
    if (delimiter == options.decimal && seen.find('"') == std::string_view::npos) continue;
    TableHead head = cut_head(text, delimiter, header_line);
    if (head.width < 2 || (delimiter == ' ' && !spaces_may_separate(head, content))) continue;
    const DelimiterMerit merit = merit_of(head);
    if (merit > best_merit) std::tie(best, best_merit) = std::pair(std::move(head), merit);
  }
  return best;
}

}  // namespace planted

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "io/cells.hpp"
#include "io/coordinate_text.hpp"
#include "io/edge_header.hpp"
#include "io/table_body.hpp"

namespace planted {
namespace {

constexpr std::string_view not_edges = "give --as matrix, long or coordinates";

/// 1,257 could be either kind of number, except between semicolons.
std::optional<double> parse_weight(std::string_view text, char delimiter) {
  if (const auto weight = parse_cell(text, {'.', text.find('.') != std::string_view::npos}))
    return weight;
  if (delimiter != ';' && parse_cell(text, {'.', true})) return {};
  return parse_cell(text, {','});
}

void remark_on_sizes(RecoverInput& input) {
  Index unused = 0;
  Index start = 0;
  for (const Index end : std::get<Hypergraph>(input.data).ends) {
    unused += end - start < 2 || end - start > largest_edge ? 1 : 0;
    start = end;
  }
  if (unused == 0) return;
  input.remarks.push_back(
      fmt::format("edges of one node or of more than {} are not used: {}", largest_edge, unused));
}

class EdgeListParser {
 public:
  RecoverInput parse(std::string_view text, char delimiter, bool vouched) {
    const std::optional<TextRecord> header = edge_header(text, delimiter);
    if (header) read_header(*header);
    if (std::ranges::count(roles_, EdgeColumn::weight) > 0)
      text = without_totals(text, delimiter, input_.remarks);
    RecordReader reader(text, delimiter);
    while (const TextRecord* row = reader.next()) {
      if (row->filled() == 0 || is_comment(*row)) continue;
      if (!header || row->line > header->line) {
        read_edge(*row, delimiter);
      } else if (row->line < header->line) {
        input_.remarks.push_back(fmt::format("skipped line {}, above the header", row->line));
      }
    }
    reader.require_closed();
    require(!graph_.members.empty(), "it has no edges");
    check_words();
    if (!vouched) check_not_a_table();
    number_nodes();
    input_.data = std::move(graph_);
    input_.format = "edge-list";
    remark_on_sizes(input_);
    return std::move(input_);
  }

 private:
  void read_header(const TextRecord& row) {
    std::vector<EdgeColumn> roles(row.filled());
    for (Index cell = 0; cell < row.filled(); ++cell) roles[cell] = role_of(row[cell]);
    const auto count = [&](EdgeColumn role) { return std::ranges::count(roles, role); };
    // Beside columns of nodes, a column called edge numbers the edges.
    for (Index cell = 0; cell < row.filled() && count(EdgeColumn::node) > 0; ++cell) {
      if (!is_one_of(trimmed(row[cell]), {"edge", "hyperedge"})) continue;
      require(count(EdgeColumn::node) > 1,
              "line {} pairs each edge with one node; put all of an edge's nodes on one line",
              row.line);
      roles[cell] = EdgeColumn::other;
    }
    require(count(EdgeColumn::weight) <= 1, "line {} names two columns of weights", row.line);
    for (Index cell = 0; cell < row.filled(); ++cell) {
      if (roles[cell] != EdgeColumn::other) continue;
      require(
          !is_value_name(row[cell]),
          "line {} names a column of values; call it weight if each line is an edge, or else {}",
          row.line, not_edges);
      input_.remarks.push_back(fmt::format("the column {} is not used", cited(row[cell])));
    }
    roles_ = std::move(roles);
  }

  void read_edge(const TextRecord& row, char delimiter) {
    const std::size_t start = graph_.members.size();
    const Index named = std::ssize(roles_);
    require(named == 0 || row.filled() <= named || roles_.back() == EdgeColumn::nodes,
            "line {} has {} cells, but the header has {}", row.line, row.filled(), named);
    for (Index cell = 0; cell < std::max(named, row.filled()); ++cell) {
      const EdgeColumn role = named == 0 ? EdgeColumn::node : roles_[std::min(cell, named - 1)];
      const std::string_view text = trimmed(row[cell]);
      if (role == EdgeColumn::weight) {
        const auto weight = parse_weight(text, delimiter);
        require(weight && !std::isinf(*weight), "line {} has the weight {}; it must be a number",
                row.line, cited(text));
        graph_.weights.push_back(*weight);
      } else if (role != EdgeColumn::other) {
        read_nodes(text, role == EdgeColumn::nodes, row.line);
      }
    }
    graph_.ends.push_back(std::ssize(graph_.members));
    edge_.assign(graph_.members.begin() + start, graph_.members.end());
    std::ranges::sort(edge_);
    repeating_ += edge_.size() > 2 && std::ranges::adjacent_find(edge_) != edge_.end() ? 1 : 0;
  }

  /// A name may have spaces in it, unless the header says that the cell is a list.
  void read_nodes(std::string_view text, bool list, Index line) {
    require(!text.starts_with("{'") || list,
            "line {} has a dictionary of attributes; save the weights as a column, under a header "
            "such as source,target,weight",
            line);
    constexpr std::string_view marks = " \t,;|[](){}'";
    list = list || text.find_first_not_of("0123456789 ,[](){}") == std::string_view::npos;
    while (!text.empty()) {
      const std::string_view word =
          text.substr(0, list ? text.find_first_of(marks.substr(0, 5)) : text.size());
      text.remove_prefix(std::min(text.size(), word.size() + 1));
      // Python prints a list with brackets and quotes.
      const std::size_t first = list ? word.find_first_not_of(marks) : 0;
      if (first >= word.size()) continue;
      read_node(word.substr(first, list ? word.find_last_not_of(marks) + 1 - first : word.size()),
                line);
    }
  }

  void read_node(std::string_view word, Index line) {
    std::string plain;
    if (!only_digits(word) && only_digits(word.substr(0, 1))) {
      // NumPy and pandas write whole numbers as 3.0 or 3.000e+00.
      const double value = parse_cell(word, {}).value_or(0.5);
      if (value == std::floor(value) && value < 0x1p53) word = plain = fmt::format("{:.0f}", value);
    }
    if (only_digits(word)) {
      word.remove_prefix(std::min(word.size() - 1, word.find_first_not_of('0')));
    }
    const auto [entry, fresh] = places_.try_emplace(std::string(word), names_.size());
    graph_.members.push_back(entry->second);
    if (fresh) names_.emplace_back(word);
    if (only_digits(word)) return;
    if (words_++ == 0) first_word_ = fmt::format("line {} has {}", line, cited(word));
    if (!fresh) return;
    require(!resembles_number(word),
            "line {} has {}, but a node is a name or a whole number; for weights, start the file "
            "with a header such as source,target,weight; if it is no edge list, {}",
            line, cited(word), not_edges);
  }

  /// Whether a headerless list's last column has far fewer values than the others, and not as the
  /// largest node of each edge.
  [[nodiscard]] bool ends_in_counts() const {
    const Index edges = std::ssize(graph_.ends);
    const Index width = graph_.ends[0];
    if (!roles_.empty() || width < 3 || edges < 30 || graph_.ends.back() != edges * width)
      return false;
    std::set<std::uint32_t> last;
    std::set<std::uint32_t> before;
    for (Index edge = 0; edge < std::min<Index>(edges, 100'000); ++edge) {
      last.insert(graph_.members[((edge + 1) * width) - 1]);
      before.insert(graph_.members[((edge + 1) * width) - 2]);
    }
    return 3 * last.size() < before.size() && std::ranges::all_of(
                                                  last,
                                                  [&](std::uint32_t node) {
                                                    return only_digits(names_[node]) &&
                                                           names_[node].size() <= 3;
                                                  });
  }

  void check_words() const {
    const Index members = std::ssize(graph_.members);
    require(words_ == 0 || 4 * words_ > 3 * members,
            "{} among nodes that are numbers; a header must name its columns as in count,nodes or "
            "node1,node2,weight, and other text must follow a #; if it is no edge list, {}",
            first_word_, not_edges);
  }

  void check_not_a_table() const {
    require(words_ == 0 || !roles_.empty() || graph_.ends.size() > 1,
            "its one line of words could be a header; if it is an edge, give --as edges");
    require(4 * repeating_ <= std::ssize(graph_.ends),
            "{} of its {} lines repeat a node, so it looks like a table of numbers; {}", repeating_,
            graph_.ends.size(), not_edges);
    require(!ends_in_counts(),
            "its last column could be nodes or counts; add a header such as node1,node2,count or "
            "node1,node2,node3");
  }

  /// The file's own numbers serve unless they are too large to be positions in a list.
  void number_nodes() {
    constexpr std::size_t most_digits = 9;
    const auto small = [](const std::string& name) { return name.size() <= most_digits; };
    if (words_ > 0 || !std::ranges::all_of(names_, small)) {
      graph_.nodes = std::ssize(names_);
      for (const std::string& name : names_) input_.node_names.push_back(valid_utf8(name));
      input_.remarks.emplace_back("nodes are numbered from 0 as they first appear");
      remark_on_twins(input_.node_names, input_.remarks);
      if (roles_.empty() && words_ > 0)
        input_.remarks.emplace_back("no line was taken for a header");
      return;
    }
    std::vector<std::uint32_t> numbers(names_.size());
    for (std::size_t node = 0; node < names_.size(); ++node) {
      std::from_chars(names_[node].data(), names_[node].data() + names_[node].size(),
                      numbers[node]);
      graph_.nodes = std::max(graph_.nodes, Index{numbers[node]} + 1);
    }
    for (std::uint32_t& node : graph_.members) node = numbers[node];
  }

  RecoverInput input_;
  Hypergraph graph_;
  std::vector<EdgeColumn> roles_;  ///< Empty without a header.
  std::unordered_map<std::string, std::uint32_t> places_;
  std::vector<std::string> names_;
  std::vector<std::uint32_t> edge_;
  Index words_ = 0;  ///< Members that are not whole numbers.
  std::string first_word_;
  Index repeating_ = 0;
};

}  // namespace

RecoverInput parse_edge_list(std::string_view text, std::optional<char> delimiter, bool vouched) {
  return EdgeListParser().parse(text, delimiter.value_or(edge_delimiter(text)), vouched);
}

}  // namespace planted

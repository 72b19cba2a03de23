#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "io/source.hpp"
#include "io/table_body.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// Numbers the different labels: numbers by value, and then words in the order of their bytes.
class LabelCoder {
 public:
  LabelCoder() = default;
  explicit LabelCoder(std::span<const int> numbers) : labels_(numbers.begin(), numbers.end()) {
    for (int& label : labels_) label = code_of_number(label);
  }

  void reserve(Index count) { labels_.reserve(count); }

  /// The place is the line or row that a complaint names.
  void add(double number, std::string_view unit, Index place) {
    if (std::isnan(number)) number = -1;
    if (std::abs(number) >= 0x1p53 || static_cast<Index>(number) != number)
      reject("{} {}: the label {} is not a whole number below 2^53", unit, place, number);
    labels_.push_back(code_of_number(static_cast<Index>(number)));
  }

  void add(std::string_view cell, Index line) {
    if (const auto number = parse_cell(cell)) return add(*number, "line", line);
    labels_.push_back(code_of_key(std::string(trimmed(cell))));
  }

  /// Puts a word before all the others, if it is one of them.
  void prepend_if_known(const std::string& word) {
    if (const auto found = codes_.find(word); found != codes_.end())
      labels_.insert(labels_.begin(), found->second);
  }

  LabelList finish() {
    std::map<Key, int> ordered(codes_.begin(), codes_.end());
    for (int code = 0; code < own_codes; ++code) {
      if (used_[code + 1]) ordered.emplace(code, code);
    }
    LabelList list{std::move(labels_), {}};
    std::vector<int> ranks(own_codes + codes_.size());
    bool in_order = true;
    for (const auto& [key, code] : ordered) {
      ranks[code] = static_cast<int>(list.names.size());
      in_order = in_order && ranks[code] == code;
      list.names.push_back(
          valid_utf8(std::visit([](const auto& name) { return fmt::to_string(name); }, key)));
    }
    if (in_order) return list;
    for (int& label : list.labels) label = label < 0 ? -1 : ranks[label];
    return list;
  }

 private:
  using Key = std::variant<Index, std::string>;

  /// A number from -1 to below this is its own code, which spares the usual labels a hash.
  static constexpr int own_codes = 1024;

  int code_of_number(Index number) {
    if (number < -1 || number >= own_codes) return code_of_key(number);
    used_[number + 1] = true;
    return static_cast<int>(number);
  }

  int code_of_key(Key key) {
    return codes_.try_emplace(std::move(key), own_codes + codes_.size()).first->second;
  }

  std::array<bool, own_codes + 1> used_{};
  std::unordered_map<Key, int> codes_;
  std::vector<int> labels_;
};

/// The candidates are the columns from `first` to before `end`.
Index label_column(const ColumnNames& columns, const std::optional<std::string>& given, Index first,
                   Index end) {
  if (given) return columns.find(*given);
  if (end - first <= 1) return end - 1;
  require(std::ranges::any_of(columns.names,
                              [](const std::string& name) { return is_one_of(name, {"label"}); }),
          "it has {} columns, and none is called \"label\"; say which holds the labels", end);
  return columns.find("label");
}

LabelList array_labels(Tensor array, const std::optional<std::string>& given) {
  // MATLAB's vectors are often rows.
  if (Shape& shape = array.view.shape; shape[0] == 1 && !given) std::swap(shape[0], shape[1]);
  const Geometry geometry(array.view.shape, array.view.layout);
  const Index width = geometry.shape()[1];
  const Index column = label_column({width}, given, 0, width);
  LabelCoder coder;
  const Index rows = geometry.shape()[0];
  const Index step = geometry.offset({1, 0});
  coder.reserve(rows);
  const auto add_all = [&](const auto* entries) {
    entries += geometry.offset({0, column});
    for (Index row = 0; row < rows; ++row) coder.add(entries[row * step], "row", row);
  };
  std::visit(add_all, array.view.data);
  return coder.finish();
}

LabelList text_labels(const MappedFile& text, const std::optional<std::string>& given,
                      const TableOptions& options) {
  const TableLayout layout = find_layout(text.bytes, options, TableContent::labels);
  const Index column =
      label_column(layout.columns, given, layout.names_rows ? 1 : 0, layout.least_cells);
  LabelCoder coder;
  std::vector<std::string> remarks;
  const std::string_view rows = layout.rows[0].onwards;
  RecordReader reader(column > 0 ? without_totals(rows, layout.delimiter, remarks) : rows,
                      layout.delimiter, layout.rows[0].line);
  while (const TextRecord* row = reader.next()) {
    layout.check_size(*row);
    coder.add((*row)[column], row->line);
  }
  reader.require_closed();
  // A word that comes again below was the first label, not a header.
  if (!layout.columns.names.empty() && !given) coder.prepend_if_known(layout.columns.names[column]);
  return coder.finish();
}

}  // namespace

LabelList labels_of(const InputSource& source, const std::optional<std::string>& column,
                    const TableOptions& options) {
  if (const auto* text = std::get_if<MappedFile>(&source))
    return text_labels(*text, column, options);
  return array_labels(as_matrix(std::get<RecoverInput>(source)), column);
}

LabelList number_labels(const TensorView& numbers) {
  return array_labels(as_matrix({Tensor{numbers, {}}}), {});
}

LabelList number_labels(std::span<const int> numbers) { return LabelCoder(numbers).finish(); }

LabelList read_labels(const std::filesystem::path& path, const std::optional<std::string>& column,
                      const TableOptions& options) {
  return read_source(path, options,
                     [&](const InputSource& source) { return labels_of(source, column, options); });
}

}  // namespace planted

#include <algorithm>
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
  void reserve(Index count) { labels_.reserve(count); }

  /// The place is the line or row that a complaint names.
  void add(double number, std::string_view unit, Index place) {
    const int small = number >= 0 && number < small_count ? static_cast<int>(number) : 0;
    if (small != number) return look_up(number, unit, place);
    if (small_codes_[small] >= 0) return labels_.push_back(small_codes_[small]);
    look_up(number, unit, place);
    small_codes_[small] = labels_.back();
  }

  void add(std::string_view cell, Index line) {
    if (const auto number = parse_cell(cell)) return add(*number, "line", line);
    add_key(std::string(trimmed(cell)));
  }

  /// Puts a word before all the others, if it is one of them.
  void prepend_if_known(const std::string& word) {
    if (const auto found = codes_.find(word); found != codes_.end())
      labels_.insert(labels_.begin(), found->second);
  }

  LabelList finish() {
    LabelList list{std::move(labels_), {}};
    std::vector<int> ranks(codes_.size());
    for (const auto& [key, code] : std::map<Key, int>(codes_.begin(), codes_.end())) {
      ranks[code] = static_cast<int>(list.names.size());
      list.names.push_back(
          valid_utf8(std::visit([](const auto& name) { return fmt::to_string(name); }, key)));
    }
    for (int& label : list.labels) label = label < 0 ? -1 : ranks[label];
    return list;
  }

 private:
  using Key = std::variant<Index, std::string>;

  static constexpr int small_count = 1024;

  void look_up(double number, std::string_view unit, Index place) {
    if (std::isnan(number) || number == -1) return labels_.push_back(-1);
    require(number == std::floor(number) && std::abs(number) < 0x1p53,
            "{} {}: the label {} is not a whole number below 2^53", unit, place, number);
    add_key(static_cast<Index>(number));
  }

  void add_key(Key key) {
    labels_.push_back(codes_.try_emplace(std::move(key), codes_.size()).first->second);
  }

  std::unordered_map<Key, int> codes_;
  std::vector<int> small_codes_ =
      std::vector(small_count, -1);  ///< Spares the usual labels a hash.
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

LabelList read_labels(const std::filesystem::path& path, const std::optional<std::string>& column,
                      const TableOptions& options) {
  return read_source(path, options,
                     [&](const InputSource& source) { return labels_of(source, column, options); });
}

}  // namespace planted

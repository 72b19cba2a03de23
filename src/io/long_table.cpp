#include "io/long_table.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/buffer.hpp"
#include "io/entries.hpp"
#include "io/key_columns.hpp"
#include "io/table_body.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

class LongTableReader {
 public:
  LongTableReader(TableLayout layout, const TableOptions& options, bool vouched)
      : layout_(std::move(layout)), options_(&options), vouched_(vouched) {}

  LongReading read() {
    if (!choose_roles()) return {};
    read_rows();
    const bool plainly_long = keep_keys();
    const Index order = std::ssize(keys_);
    if (order < min_order || order > max_order) {
      if (!vouched_ && (order < min_order || !plainly_long)) return {};
      return refusal(
          fmt::format("{} of its columns could index the modes of a long table, which has {} to {}",
                      order, min_order, max_order));
    }
    if (!vouched_ && !plainly_long && !is_nearly_full()) return {};
    const bool shared = share_all_levels();
    if (!vouched_ && shared && filled_share() < 0.9) {
      return refusal(
          "two of its columns hold the same names, so its rows could be edges, which need a header "
          "such as source,target,weight, or the cells of a long table");
    }
    return fill(plainly_long);
  }

 private:
  [[nodiscard]] LongReading refusal(std::string doubt) const {
    require(!vouched_, "{}; --columns can list the modes, and then the value", doubt);
    return {.doubt = std::move(doubt)};
  }

  [[nodiscard]] bool holds_numbers(Index column) const {
    const auto is_number = [&](const TextRecord& row) {
      return parse_cell(row[column]).has_value();
    };
    return 2 * std::ranges::count_if(layout_.rows, is_number) > std::ssize(layout_.rows);
  }

  /// Whether its first rows are mostly different fractions, as no mode's names usually are.
  [[nodiscard]] bool holds_measurements(Index column) const {
    std::set<double> fractions;
    for (const TextRecord& row : layout_.rows) {
      const double value = parse_cell(row[column]).value_or(0);
      if (value > std::floor(value)) fractions.insert(value);
    }
    return 2 * fractions.size() > layout_.rows.size();
  }

  /// Finds the column of values. False if the first rows show that this is no long table.
  bool choose_roles() {
    constexpr Index most_columns = 16;
    std::vector<Index> used = choose_columns(layout_.columns, *options_).used;
    std::erase_if(used, [&](Index column) { return column >= layout_.least_cells; });
    if (!vouched_ && (used.size() <= min_order || std::ssize(used) > most_columns)) return false;
    const auto backwards = std::views::reverse(used);
    auto value = std::ranges::find_if(
        backwards, [&](Index at) { return is_value_name(layout_.columns.name(at)); });
    named_value_ = value != backwards.end();
    if (!named_value_)
      value = std::ranges::find_if(backwards, [&](Index at) { return holds_numbers(at); });
    require(!vouched_ || value != backwards.end(), "no column holds numbers");
    if (value == backwards.end()) return false;
    value_column_ = *value;
    std::erase(used, value_column_);
    for (const Index column : used) keys_.push_back({column});
    const auto words = std::ranges::count_if(used, [&](Index at) { return !holds_numbers(at); });
    const auto measurements =
        std::ranges::count_if(used, [&](Index at) { return holds_measurements(at); });
    if (vouched_ || named_value_ || words >= min_order) return true;
    // Numbers alone, without a header, are coordinates or edges.
    return measurements <= 1 && std::ssize(used) - measurements >= 1 &&
           (words > 0 || (!layout_.columns.names.empty() && !layout_.header_is_comment));
  }

  void read_rows() {
    style_ = find_style(layout_, std::array{value_column_}, options_->decimal);
    remarks_ = layout_.remarks;
    RecordReader reader(without_totals(layout_.rows[0].onwards, layout_.delimiter, remarks_),
                        layout_.delimiter, layout_.rows[0].line);
    std::vector<tsl::robin_map<std::string, std::uint32_t>> places(keys_.size());
    while (const TextRecord* row = reader.next()) {
      layout_.check_size(*row);
      lines_.push_back(row->line);
      values_.push_back(value_survey_.read((*row)[value_column_], style_, row->line));
      for (std::size_t slot = 0; KeyColumn & key : keys_) {
        const std::string_view cell = trimmed((*row)[key.position]);
        if (key.codes.empty() || cell != key.levels[key.codes.back()]) {
          const auto [place, fresh] = places[slot].try_emplace(std::string(cell), key.size());
          if (fresh) key.levels.emplace_back(cell);
          key.codes.push_back(place->second);
        } else {
          key.codes.push_back(key.codes.back());
        }
        ++slot;
      }
    }
    reader.require_closed();
    require(!values_.empty(), "it has no rows of data");
    for (KeyColumn& key : keys_) key.sort_if_numeric(style_, remarks_);
  }

  template <class Test>
  void set_aside_keys(const Test& test) {
    for (std::size_t slot = keys_.size(); slot-- > 0;) {
      if (!test(keys_[slot])) continue;
      set_aside_.insert(set_aside_.begin(), layout_.columns.title(keys_[slot].position));
      keys_.erase(keys_.begin() + slot);
    }
  }

  /// Besides running numbers, numbers that index nothing are further values.
  void note_if_values(const KeyColumn& key) {
    const std::string name = layout_.columns.name(key.position);
    if (key.numeric && !(name.empty() ? key.position == 0 : is_index_name(name)))
      other_values_ = layout_.columns.mention(key.position);
  }

  /// pandas' index is none even if it repeats, as after a concatenation.
  [[nodiscard]] bool is_no_mode(const KeyColumn& key) const {
    const Index rows = std::ssize(values_);
    const bool unnamed = !layout_.columns.names.empty() &&
                         is_one_of(layout_.columns.name(0), {"", "rownames", "unnamed: 0"});
    if (key.position == 0 && options_->row_names.value_or(unnamed && key.numeric)) return true;
    return key.size() == rows || (key.numeric && 4 * key.size() > 3 * rows);
  }

  [[nodiscard]] bool is_settled(const KeyColumn& key) const {
    return std::ranges::any_of(
        keys_, [&](const KeyColumn& other) { return &other != &key && other.settles(key); });
  }

  /// Sets aside the columns that index nothing. True if the rest need not fill a grid to count.
  bool keep_keys() {
    if (vouched_ && !options_->columns.empty()) return true;
    bool has_row_names = false;
    set_aside_keys([&](const KeyColumn& key) {
      if (!is_no_mode(key)) return false;
      has_row_names |= !key.numeric;
      note_if_values(key);
      return true;
    });
    const auto words = std::ranges::count(keys_, false, &KeyColumn::numeric);
    const bool plainly_long = named_value_ || (words >= min_order && !has_row_names);
    const std::vector<Index> grid =
        plainly_long || vouched_ ? grid_columns(keys_) : std::vector<Index>();
    set_aside_keys([&](const KeyColumn& key) {
      const bool measured = key.position > value_column_ && key.has_fractions;
      if (grid.empty() && measured) note_if_values(key);
      if (grid.empty()) return std::ssize(keys_) > min_order && (measured || is_settled(key));
      if (std::ranges::count(grid, key.position) > 0) return false;
      if (!is_settled(key)) note_if_values(key);
      return true;
    });
    return plainly_long;
  }

  bool share_all_levels() {
    // A grid that is full as it stands has modes of its own, whatever their names.
    const bool may_grow = filled_share() < 0.9;
    bool shared = false;
    // The second round passes on what the first has added.
    for (int round = 0; round < 2; ++round) {
      for (std::size_t first = 0; first < keys_.size(); ++first) {
        for (std::size_t second = first + 1; second < keys_.size(); ++second)
          shared |= share_levels(keys_[first], keys_[second], may_grow);
      }
    }
    return shared;
  }

  [[nodiscard]] double filled_share() const {
    auto share = static_cast<double>(values_.size());
    for (const KeyColumn& key : keys_) share /= static_cast<double>(key.size());
    return share;
  }

  [[nodiscard]] bool is_nearly_full() const {
    return filled_share() >= 0.5 && filled_share() < 1.1;
  }

  /// A blank names nothing, and one word among numbers is a slip.
  void check_key(const KeyColumn& key) const {
    const auto is_word = [&](const std::string& level) {
      return std::isnan(parse_cell(level, style_).value_or(NAN));
    };
    const bool one_word = key.size() > 2 && std::ranges::count_if(key.levels, is_word) == 1;
    for (std::uint32_t code = 0; code < key.size(); ++code) {
      const std::string& level = key.levels[code];
      if (!level.empty() && !(one_word && is_word(level))) continue;
      const auto row = std::ranges::find(key.codes, code);
      if (row == key.codes.end()) continue;
      const bool alone = std::find(row + 1, key.codes.end(), code) == key.codes.end();
      require(!level.empty() && !alone, "line {}, {}: {}", lines_[row - key.codes.begin()],
              layout_.columns.mention(key.position),
              level.empty() ? "it is blank, so the row has no place in the array"
                            : cited(level) + " is not a number, as the others are");
    }
  }

  [[nodiscard]] std::string repetition(std::size_t row) const {
    const auto same = [&](std::size_t other) {
      return std::ranges::all_of(
          keys_, [&](const KeyColumn& key) { return key.codes[other] == key.codes[row]; });
    };
    std::size_t first = 0;
    while (!same(first)) ++first;
    std::vector<std::string> names(keys_.size());
    std::ranges::transform(keys_, names.begin(),
                           [&](const KeyColumn& key) { return cited(key.levels[key.codes[row]]); });
    return fmt::format("lines {} and {} both give {}, but a long table has one row for each cell",
                       lines_[first], lines_[row], fmt::join(names, ", "));
  }

  LongReading fill(bool plainly_long) {
    Shape shape(keys_.size());
    std::ranges::transform(keys_, shape.begin(), &KeyColumn::size);
    const double cells = static_cast<double>(values_.size()) / filled_share();
    if (cells > 1e6 && filled_share() < 1e-3) {
      return refusal(fmt::format(
          "as a long table its {} rows would fill less than a thousandth of a {} array; if absent "
          "rows are zeros, save it as .tns",
          values_.size(), describe(shape)));
    }
    check_array_fits(shape, sizeof(double));
    const Geometry geometry(shape, Layout::c);
    const auto entries = allocate_buffer<double>(geometry.cells());
    std::fill_n(entries.get(), geometry.cells(), NAN);
    std::vector<bool> given(geometry.cells());
    std::vector<std::size_t> repeats;
    for (std::size_t row = 0; row < values_.size(); ++row) {
      Cell cell{};
      for (std::size_t mode = 0; mode < keys_.size(); ++mode) cell[mode] = keys_[mode].codes[row];
      const Index offset = geometry.offset(cell);
      if (given[offset]) repeats.push_back(row);
      given[offset] = true;
      entries.get()[offset] = values_[row];
    }
    // Columns of categories that half fill a grid by chance repeat a fifth of their rows.
    if (!vouched_ && !plainly_long && 10 * repeats.size() > values_.size()) return {};
    if (!repeats.empty()) return refusal(repetition(repeats[0]));
    if (!vouched_ && !named_value_ && !other_values_.empty()) {
      return refusal(
          fmt::format("it could be a long table of {} or of {}, which --columns can choose",
                      other_values_, layout_.columns.mention(value_column_)));
    }
    return {named({{static_cast<const double*>(entries.get()), shape}, entries}, geometry.cells())};
  }

  RecoverInput named(Tensor array, Index cells) {
    value_survey_.check(layout_.columns.mention(value_column_), true);
    remarks_.push_back(fmt::format("a long table with its values in {}; cells without a row: {}",
                                   layout_.columns.mention(value_column_),
                                   cells - std::ssize(values_)));
    RecoverInput input{.data = std::move(array),
                       .remarks = remarks_,
                       .set_aside = set_aside_,
                       .format = "long-table"};
    for (KeyColumn& key : keys_) {
      check_key(key);
      std::ranges::transform(key.levels, key.levels.begin(), valid_utf8);
      remark_on_twins(key.levels, input.remarks);
      input.mode_names.push_back({layout_.columns.name(key.position), std::move(key.levels)});
    }
    return input;
  }

  TableLayout layout_;
  const TableOptions* options_;
  bool vouched_;
  Index value_column_ = 0;
  bool named_value_ = false;
  std::string other_values_;
  NumberStyle style_;
  std::vector<KeyColumn> keys_;
  std::vector<double> values_;
  std::vector<Index> lines_;
  ColumnSurvey value_survey_;
  std::vector<std::string> set_aside_;
  std::vector<std::string> remarks_;
};

}  // namespace

LongReading read_long_table(const TableLayout& layout, const TableOptions& options, bool vouched) {
  return LongTableReader(layout, options, vouched).read();
}

}  // namespace planted

#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planted/tensor.hpp"

// Tables of points, and their labels, in files (docs/tables.md). Everything throws InputError.
namespace planted {

/// A column is given by its name or, if no column has that name, by its position from 0.
struct TableOptions {
  std::vector<std::string> columns = {};  ///< The ones to use, in this order; empty means all.
  std::vector<std::string> ignore = {};
  std::optional<std::string> weights = {};  ///< The column that holds each row's weight.

  // How a text file is laid out. Each is found from the file unless it is given.
  std::optional<char> delimiter = {};        ///< A space stands for any run of spaces and tabs.
  std::optional<char> decimal = {};          ///< '.' or ','; the other may then separate thousands.
  std::optional<Index> header = {};          ///< The line of the names, from 1; 0 if there is none.
  std::optional<bool> row_names = {};        ///< Whether the first column names the rows.
  std::optional<std::string> encoding = {};  ///< Otherwise a byte-order mark's, or else UTF-8.

  int threads = 0;                           ///< Most threads to use; 0 means every core.
  std::optional<std::string> variable = {};  ///< Which array of a .npz or MATLAB file.
};

struct DataTable {
  Tensor values;                            ///< Rows by columns, with NaN for a missing cell.
  std::vector<std::string> names = {};      ///< Of those columns, if the file names them.
  std::vector<Index> positions = {};        ///< Of those columns in the file, from 0.
  std::vector<std::string> row_names = {};  ///< If the file names its rows.
  std::vector<double> weights = {};         ///< If the options name a column of them.
  std::vector<std::string> set_aside = {};  ///< Columns left out unasked, such as running numbers.
  std::vector<std::string> remarks = {};    ///< What else to tell the user, such as lines skipped.
};

/// Reads delimited text, or a matrix in any format of docs/inputs.md. A .npy file of floats is not
/// copied if every column is used. The path "-" is standard input.
[[nodiscard]] DataTable read_table(const std::filesystem::path& path,
                                   const TableOptions& options = {});

/// Reads a square table, in which a column that the options leave out takes its row with it.
[[nodiscard]] DataTable read_covariance(const std::filesystem::path& path,
                                        const TableOptions& options = {});

struct LabelList {
  std::vector<int> labels;         ///< From 0 with none unused, or -1 for an outlier.
  std::vector<std::string> names;  ///< What the file calls each label.
};

/// Reads one label per row, as whole numbers or words: the given column, or else the only one, or
/// else the one called "label". -1 and missing cells are outliers. The options that choose columns
/// have no effect.
[[nodiscard]] LabelList read_labels(const std::filesystem::path& path,
                                    const std::optional<std::string>& column = {},
                                    const TableOptions& options = {});

/// The same for a vector of whole numbers in memory.
[[nodiscard]] LabelList number_labels(const TensorView& numbers);
[[nodiscard]] LabelList number_labels(std::span<const int> numbers);

/// Whether the name is that of a format whose columns have no names, such as .npy or .mtx.gz.
[[nodiscard]] bool has_array_extension(const std::filesystem::path& path);

/// Whether the path ends in .npy, in any letter case.
[[nodiscard]] bool has_npy_extension(const std::filesystem::path& path);

// These write a .npy file if the path ends so, and otherwise CSV with a header.
void write_labels(const std::filesystem::path& path, std::span<const int> labels,
                  std::span<const std::string> row_names = {});
void write_table(const std::filesystem::path& path, const TensorView& values,
                 std::span<const std::string> names, std::span<const std::string> row_names = {});

}  // namespace planted

#pragma once

#include "core/parallel.hpp"
#include "io/file_access.hpp"
#include "planted/coordinate_files.hpp"

// The one way in for every file of data. Everything throws InputError.
namespace planted {

/// A file that says how its entries lie, already read, or else delimited text in UTF-8.
using InputSource = std::variant<RecoverInput, MappedFile>;

/// Tells the format by the content, and by the name only for .tns, which has no mark of its own.
InputSource open_source(const std::filesystem::path& path, const MappedFile& file,
                        const TableOptions& options);

/// Returns read(source) for the file at the path, on the options' threads.
template <class Read>
auto read_source(const std::filesystem::path& path, const TableOptions& options, const Read& read) {
  decltype(read(InputSource())) result{};
  with_threads(std::max(0, options.threads), [&] {
    result = naming_file(path, map_or_copy(path), [&](const MappedFile& file) {
      return read(open_source(path, file, options));
    });
  });
  return result;
}

/// In lower case, and from before any .gz.
std::string extension_of(const std::filesystem::path& path);

/// The dense matrix, with a vector as one column.
Tensor as_matrix(const RecoverInput& array);

DataTable table_of(const InputSource& source, const TableOptions& options);
LabelList labels_of(const InputSource& source, const std::optional<std::string>& column,
                    const TableOptions& options);

/// What to do with text that could be a matrix, and could be something else.
enum class Doubts { refuse, remark };

RecoverInput input_of(InputSource source, const std::filesystem::path& path,
                      const InputOptions& options, Doubts doubts);

}  // namespace planted

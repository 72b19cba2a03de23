#include "io/source.hpp"

#include "coordinate/conversions.hpp"
#include "io/archives.hpp"
#include "io/cells.hpp"
#include "io/coordinate_text.hpp"
#include "io/npy.hpp"
#include "io/records.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// Formats that are not read, and what to do about each.
void refuse_foreign_formats(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr auto foreign = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\xD0\xCF\x11\xE0", "a workbook; save the table as CSV"},
       {"\x89HDF", "HDF5, but not MATLAB's; save the array as .npy"},
       {"PAR1\x15", "Parquet; save the table as CSV"},
       {"ARROW1\0"sv, "Arrow or Feather; save the table as CSV"},
       {"RDX3\n", "R's own format; save the table with write.csv"},
       {"RDX2\n", "R's own format; save the table with write.csv"},
       {"X\n\0\0"sv, "R's own format; save the table with write.csv"},
       {"# Created by Octave", "Octave's text format; save it with -v7"},
       {"MATLAB 5.0 MAT-file", "a MATLAB file that is truncated or damaged"},
       {"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
       {"\xFD\x37zXZ", "compressed with xz; unpack it, or use gzip"},
       {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it, or use gzip"}});
  for (const auto& [opening, advice] : foreign)
    require(!bytes.starts_with(opening), "it is {}", advice);
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) : last;
}

bool has_array_extension(const std::filesystem::path& path) {
  return is_one_of(extension_of(path), {".npy", ".npz", ".mat", ".mtx", ".tns"});
}

InputSource open_source(const std::filesystem::path& path, const MappedFile& file,
                        const TableOptions& options) {
  require(!file.bytes.empty(), "it is empty");
  if (file.bytes.starts_with("PK\x03\x04")) return parse_npz(file, options.variable);
  if (is_matlab(file.bytes)) return read_matlab(path, file, options.variable);
  refuse_foreign_formats(file.bytes);
  require(!options.variable, "it is not a .npz or MATLAB file, so --variable has no use");
  const std::string extension = extension_of(path);
  if (is_npy(file.bytes) || extension == ".npy")
    return RecoverInput{.data = parse_npy(file), .format = "npy"};
  MappedFile text = decode_text(file, options.encoding);
  require(
      text.bytes.substr(0, 4096).find('\0') == std::string_view::npos, "{}",
      extension == ".mat"
          ? "it is not a MATLAB file of version 5 or later; save it with -v7"
          : "it is not text or an array, or is UTF-16 without a byte-order mark (see --encoding)");
  if (is_matrix_market(text.bytes)) return parse_matrix_market(text);
  require(extension != ".mtx", "it does not start with %%MatrixMarket");
  if (extension == ".tns" || has_toolbox_header(text.bytes)) return parse_tns(text);
  return text;
}

Tensor as_matrix(const RecoverInput& array) {
  const auto* listed = std::get_if<CoordinateTensor>(&array.data);
  Shape shape = listed != nullptr ? listed->shape : std::get<Tensor>(array.data).view.shape;
  if (shape.size() == 1) shape.push_back(1);
  require(shape.size() == 2, "the array has order {}; a table has order 1 or 2", shape.size());
  check_shape(shape);
  if (listed != nullptr) check_array_fits(shape, sizeof(double));
  Tensor matrix = listed != nullptr ? expand(*listed) : std::get<Tensor>(array.data);
  matrix.view.shape = shape;
  return matrix;
}

}  // namespace planted

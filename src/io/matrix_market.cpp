// NIST's Matrix Market: a banner, the sizes, and then the entries, either by columns or each with
// its indices from 1. A symmetric matrix lists one triangle.
#include <sstream>

#include "io/cells.hpp"
#include "io/coordinate_text.hpp"
#include "io/entries.hpp"
#include "io/number_lines.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

struct MarketBanner {
  bool dense = false;
  bool has_values = true;
  double mirror = 0;  ///< The factor of an entry's mirror image; 0 if it has none.
};

MarketBanner parse_banner(std::string_view line) {
  std::istringstream words(lower_case(line));
  std::string mark;
  std::string object;
  std::string storage;
  std::string field;
  std::string symmetry;
  words >> mark >> object >> storage >> field >> symmetry;
  require(field != "complex", "it holds complex numbers; save their real parts or their sizes");
  require(object == "matrix" && is_one_of(storage, {"array", "coordinate"}) &&
              is_one_of(field, {"real", "double", "integer", "unsigned-integer", "pattern"}) &&
              is_one_of(symmetry, {"general", "symmetric", "hermitian", "skew-symmetric"}),
          "line 1 should be like %%MatrixMarket matrix coordinate real general");
  const double mirror = symmetry == "skew-symmetric" ? -1 : 1;
  return {storage == "array", field != "pattern", symmetry == "general" ? 0 : mirror};
}

/// The lower triangle comes by columns, and without its diagonal if the matrix is skew.
Tensor from_triangle(Index side, double mirror, std::span<const double> triangle) {
  const Index skipped = mirror < 0 ? 1 : 0;
  const Index cells = count_cells({side, side});
  require(2 * std::ssize(triangle) == cells + (mirror < 0 ? -side : side),
          "it declares a triangle of a {0} x {0} matrix, but has {1} entries", side,
          triangle.size());
  std::vector<double> entries(cells);
  const double* next = triangle.data();
  for (Index column = 0; column < side; ++column) {
    for (Index row = column + skipped; row < side; ++row) {
      entries[(row * side) + column] = mirror * *next;
      entries[(column * side) + row] = *next++;
    }
  }
  return from_columns({side, side}, std::move(entries));
}

void add_mirror_images(CoordinateTensor& matrix, double mirror) {
  const std::size_t count = matrix.values.size();
  for (std::size_t entry = 0; entry < count; ++entry) {
    const std::uint32_t row = matrix.indices[2 * entry];
    const std::uint32_t column = matrix.indices[(2 * entry) + 1];
    if (row == column) continue;
    matrix.indices.insert(matrix.indices.end(), {column, row});
    matrix.values.push_back(mirror * matrix.values[entry]);
  }
}

}  // namespace

bool is_matrix_market(std::string_view text) {
  return is_one_of(text.substr(0, 14), {"%%MatrixMarket"}) ||
         is_one_of(text.substr(0, 14), {"%MatrixMarket "});
}

RecoverInput parse_matrix_market(const MappedFile& file) {
  const MarketBanner banner = parse_banner(first_line(file.bytes));
  NumberLines lines(file.bytes, file.bytes);
  const auto sizes = lines.next();
  const std::size_t wanted = banner.dense ? 2 : 3;
  if (sizes.size() != wanted) lines.fail(fmt::format("should give {} sizes", wanted));
  const Shape shape{lines.whole_number(sizes[0]), lines.whole_number(sizes[1])};
  require(banner.mirror == 0 || shape[0] == shape[1], "a symmetric matrix cannot be {}",
          describe(shape));
  RecoverInput input{.data = {}, .format = "matrix-market"};
  if (banner.dense) {
    input.data = banner.mirror == 0 ? from_columns(shape, lines.remaining())
                                    : from_triangle(shape[0], banner.mirror, lines.remaining());
    return input;
  }
  CoordinateTensor matrix = parse_listed_entries(file, lines.rest(), 2, banner.has_values);
  check_entry_count(matrix, sizes[2]);
  settle_indices(matrix, 1, shape);
  if (banner.mirror != 0) add_mirror_images(matrix, banner.mirror);
  input.data = std::move(matrix);
  input.remarks.emplace_back(counts_from_one);
  return input;
}

}  // namespace planted

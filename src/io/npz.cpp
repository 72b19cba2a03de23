// A zip archive of .npy files. SciPy stores a sparse matrix as its parts, and a `format`.
#include <algorithm>

#include "core/buffer.hpp"
#include "io/archives.hpp"
#include "io/cells.hpp"
#include "io/modules.hpp"
#include "io/npy.hpp"
#include "io/unpacking.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

class NpzArchive {
 public:
  explicit NpzArchive(const MappedFile& file) : archive_(nullptr, zip_->close) {
    zip_source_t* const source = zip_->source(file.bytes.data(), file.bytes.size(), 0, nullptr);
    archive_.reset(zip_->open(source, ZIP_RDONLY, nullptr));
    if (!archive_) zip_->free_source(source);
    require(archive_ != nullptr,
            "it is a truncated or damaged zip archive, such as .npz; if it is a workbook, save the "
            "table as CSV");
    zip_stat_t member{};
    for (zip_uint64_t index = 0; zip_->stat(archive_.get(), index, 0, &member) == 0; ++index) {
      const std::string_view name = member.name;
      if (!name.ends_with(".npy") || name.starts_with("__MACOSX/")) continue;
      require(member.comp_size <= file.bytes.size(), "the archive is damaged");
      const NpyHeader& header =
          headers_.emplace_back(parse_npy_header(unzip(member, longest_header).bytes));
      arrays_.push_back(
          {std::string(name.substr(0, name.size() - 4)), header.shape, header.type.has_value()});
      members_.push_back(member);
    }
    require(!members_.empty(),
            "it is a workbook, or a zip archive with no .npy file; save the table as CSV, or unzip "
            "it");
  }

  [[nodiscard]] const std::vector<NamedArray>& arrays() const { return arrays_; }

  [[nodiscard]] Tensor array(std::size_t place) const {
    const NpyHeader& header = headers_[place];
    const zip_stat_t& member = members_[place];
    const std::size_t needed = header.size + (count_cells(header.shape) * header.type->size);
    require(needed == member.size && (member.comp_method != ZIP_CM_DEFLATE ||
                                      needed <= most_deflation * member.comp_size),
            "the archive is damaged: it cannot hold the {} bytes of a {} array", needed,
            describe(header.shape));
    check_array_fits(header.shape, header.type->size);
    return parse_npy(unzip(member, needed));
  }

  [[nodiscard]] std::vector<double> numbers(const std::string& name) const {
    return entries_of(array(choose_array(arrays_, name)));
  }

  /// SciPy's three letters, if this is one of its sparse matrices.
  [[nodiscard]] std::optional<std::string> sparse_format() const {
    const auto found = std::ranges::find(arrays_, "format", &NamedArray::name);
    if (found == arrays_.end() || found->numeric ||
        std::ranges::count(arrays_, "shape", &NamedArray::name) == 0)
      return {};
    const std::size_t place = found - arrays_.begin();
    std::string letters(unzip(members_[place], longest_header).bytes.substr(headers_[place].size));
    std::erase(letters, '\0');
    return letters;
  }

 private:
  static constexpr std::size_t longest_header = 1U << 17U;

  [[nodiscard]] MappedFile unzip(const zip_stat_t& member, std::size_t most) const {
    const std::size_t size = std::min<std::size_t>(member.size, most);
    const auto bytes = allocate_buffer<char>(size + 1);
    const std::unique_ptr<zip_file_t, decltype(zip_->close_member)> file(
        zip_->open_member(archive_.get(), member.index, 0), zip_->close_member);
    // Reading past the end makes the library compare the checksum.
    require(file != nullptr && std::cmp_equal(zip_->read(file.get(), bytes.get(), size), size) &&
                (size < member.size || zip_->read(file.get(), bytes.get() + size, 1) == 0),
            "its member {} is damaged or encrypted", cited(member.name));
    return {{bytes.get(), size}, bytes};
  }

  const ZipCalls* zip_ = &zip_calls();
  std::unique_ptr<zip_t, decltype(ZipCalls::close)> archive_;
  std::vector<zip_stat_t> members_;
  std::vector<NpyHeader> headers_;
  std::vector<NamedArray> arrays_;
};

CoordinateTensor scipy_matrix(const NpzArchive& archive, const std::string& format) {
  require(format == "csr" || format == "csc" || format == "coo",
          "it is a sparse matrix in the format {}; save matrix.tocsr()", cited(format));
  Shape shape;
  for (const double side : archive.numbers("shape")) {
    require(side >= 0 && side <= 0x1p32, "its sparse matrix has a side of {}; the most is 2^32",
            side);
    shape.push_back(static_cast<Index>(side));
  }
  require(shape.size() == 2, "its sparse array has order {}; save it as .tns", shape.size());
  if (format != "coo") {
    return from_compressed(shape, format == "csr" ? 0 : 1, archive.numbers("indptr"),
                           archive.numbers("indices"), archive.numbers("data"));
  }
  const std::vector<double> rows = archive.numbers("row");
  const std::vector<double> columns = archive.numbers("col");
  return from_indices(shape, std::array{std::span(rows), std::span(columns)},
                      archive.numbers("data"));
}

}  // namespace

RecoverInput parse_npz(const MappedFile& file, const std::optional<std::string>& variable) {
  const NpzArchive archive(file);
  if (const auto format = archive.sparse_format(); format && !variable)
    return {.data = scipy_matrix(archive, *format), .format = "npz"};
  const std::size_t place = choose_array(archive.arrays(), variable);
  return {.data = archive.array(place),
          .remarks = {"the array " + cited(archive.arrays()[place].name)},
          .format = "npz"};
}

}  // namespace planted

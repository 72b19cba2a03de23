// NumPy's .npy format, versions 1 to 3: a magic string, a version, the header's length, a Python
// dictionary of descr, fortran_order and shape, and then the entries.
#include "io/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>

#include "core/require.hpp"
#include "io/cells.hpp"
#include "planted/files.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view damaged = "the .npy header is damaged";

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// The header's text from a key's value on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t start = header.rfind(key);
  require(start != std::string_view::npos, "{}: it has no {}", damaged, key);
  return skip(header.substr(start + key.size()), "'\": ");
}

Shape parse_shape(std::string_view text) {
  require(text.starts_with('('), "{}: the shape is not a tuple", damaged);
  Shape shape;
  // Python 2 wrote long integers with an L.
  for (text = skip(text, "( "); !text.starts_with(')'); text = skip(text, "L, ")) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    require(error == std::errc(), "{}: the shape is not a tuple of 64-bit integers", damaged);
    constexpr std::size_t most_numpy_modes = 64;
    require(shape.size() <= most_numpy_modes, "{}: it has over {} modes", damaged,
            most_numpy_modes);
    text = {end, text.end()};
  }
  return shape;
}

/// Such as <f8. Nothing for a type that is not real.
std::optional<EntryType> parse_type(std::string_view dtype) {
  if (dtype.size() < 3 || dtype.find_first_of("<>|=") != 0) return {};
  EntryType type{.kind = dtype[1], .size = 0, .big_endian = dtype[0] == '>'};
  const char* end = std::from_chars(dtype.data() + 2, dtype.end(), type.size).ptr;
  return end == dtype.end() && type.is_real() ? std::optional(type) : std::nullopt;
}

/// The header's text, and the bytes after it.
std::pair<std::string_view, std::string_view> split_npy(std::string_view bytes) {
  require(!bytes.starts_with("PK"), "it is a zip archive, such as .npz; save one array as .npy");
  require(bytes.starts_with(magic.substr(0, bytes.size())), "it is not a .npy file");
  constexpr std::size_t length_at = 8;
  require(bytes.size() >= length_at + 4, "it is truncated within its header");
  const int version = static_cast<unsigned char>(bytes[magic.size()]);
  require(version >= 1 && version <= 3, "it is .npy version {}; 1 to 3 are read", version);
  const std::size_t header_at = length_at + (version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[length_at], header_at - length_at);
  const std::size_t entries_at = header_at + length;
  require(bytes.size() >= entries_at, "it is truncated within its header");
  return {bytes.substr(header_at, length), bytes.substr(entries_at)};
}

template <class Entry>
void write_entries(const std::filesystem::path& path, std::span<const Entry> entries,
                   const Shape& shape, Layout layout) {
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                                   std::is_integral_v<Entry> ? 'i' : 'f', sizeof(Entry),
                                   layout == Layout::fortran ? "True" : "False",
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - ((magic.size() + 4 + header.size()) % alignment), ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() % 256),
                                       static_cast<char>(header.size() / 256)};
  write_atomically(path, {magic,
                          version_and_length,
                          header,
                          {reinterpret_cast<const char*>(entries.data()), entries.size_bytes()}});
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(magic); }

NpyHeader parse_npy_header(std::string_view bytes) {
  const auto [header, entries] = split_npy(bytes);
  const std::string_view descr = value_of(header, "descr");
  const std::string dtype(descr.starts_with('[') ? ""
                                                 : descr.substr(0, descr.find_first_of("'\"")));
  const std::string_view fortran = value_of(header, "fortran_order");
  require(fortran.starts_with("True") || fortran.starts_with("False"),
          "{}: fortran_order is neither True nor False", damaged);
  return {.dtype = dtype,
          .type = parse_type(dtype),
          .shape = parse_shape(value_of(header, "shape")),
          .layout = fortran.starts_with("True") ? Layout::fortran : Layout::c,
          .size = bytes.size() - entries.size()};
}

Tensor parse_npy(const MappedFile& file) {
  const NpyHeader header = parse_npy_header(file.bytes);
  require(!header.dtype.empty(), "it holds records, not plain numbers");
  require(header.type.has_value(),
          "its dtype is {}, and only booleans, integers and real floats are read",
          cited(header.dtype));
  MappedFile entries = file;
  entries.bytes.remove_prefix(header.size);
  const std::size_t needed = count_cells(header.shape) * header.type->size;
  require(
      entries.bytes.size() <= needed,
      "it has {} bytes after its array of shape ({}), perhaps a second array; save one per file",
      entries.bytes.size() - needed, fmt::join(header.shape, ", "));
  return decode_entries(entries, *header.type, header.shape, header.layout);
}

Tensor read_npy(const std::filesystem::path& path) {
  return naming_file(path, map_file(path), [](const MappedFile& file) {
    Tensor array = parse_npy(file);
    check_shape(array.view.shape);
    return array;
  });
}

Tensor read_entries(std::string_view bytes, std::string_view type, const Shape& shape,
                    Layout layout) {
  const std::optional<EntryType> real = parse_type(type);
  require(real.has_value(), "the entries have the type {}; they must be real numbers", type);
  return decode_entries({bytes, {}}, *real, shape, layout);
}

void write_npy(const std::filesystem::path& path, const TensorView& tensor) {
  const std::size_t cells = Geometry(tensor.shape, tensor.layout).cells();
  std::visit(
      [&](const auto* data) {
        write_entries(path, std::span(data, cells), tensor.shape, tensor.layout);
      },
      tensor.data);
}

void write_npy_integers(const std::filesystem::path& path, std::span<const int> integers) {
  write_entries(path, integers, {std::ssize(integers)}, Layout::c);
}

}  // namespace planted

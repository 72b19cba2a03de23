// NumPy's .npy format, versions 1 to 3: a magic string, a version, the header's length, a Python
// dictionary of descr, fortran_order and shape, and then the entries.
#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <string>

#include "core/buffer.hpp"
#include "core/require.hpp"
#include "planted/files.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

static_assert(std::endian::native == std::endian::little, "entries are used in place");

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view damaged = "the .npy header is damaged";

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// The header's text from a key's value on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t start = header.find(key);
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
    text = {end, text.end()};
  }
  return shape;
}

template <class Stored>
void widen(std::span<const char> entries, std::span<double> out) {
  std::copy_n(reinterpret_cast<const Stored*>(entries.data()), out.size(), out.begin());
}

struct NpyType {
  std::string_view code;
  void (*convert)(std::span<const char>,
                  std::span<double>) = nullptr;  ///< Floats are used in place.

  [[nodiscard]] std::size_t size() const { return code.back() - '0'; }
};

constexpr auto npy_types = std::to_array<NpyType>({{"<f4"},
                                                   {"<f8"},
                                                   {"|b1", widen<std::uint8_t>},
                                                   {"|u1", widen<std::uint8_t>},
                                                   {"|i1", widen<std::int8_t>},
                                                   {"<u2", widen<std::uint16_t>},
                                                   {"<i2", widen<std::int16_t>},
                                                   {"<u4", widen<std::uint32_t>},
                                                   {"<i4", widen<std::int32_t>},
                                                   {"<u8", widen<std::uint64_t>},
                                                   {"<i8", widen<std::int64_t>}});

NpyType parse_type(std::string_view text, bool as_table) {
  require(!text.starts_with('['), "it holds records, not plain numbers");
  const std::string_view type = text.substr(0, text.find_first_of("'\""));
  for (const NpyType& known : npy_types) {
    if (known.code == type && (as_table || known.convert == nullptr)) return known;
  }
  const auto printable = [](char letter) { return letter > ' ' && letter <= '~'; };
  require(type.size() <= 16 && std::ranges::all_of(type, printable), "{}", damaged);
  reject(
      "its dtype is '{}', and only little-endian {}float32 and float64 are read; save "
      "array.astype('<f8')",
      type, as_table ? "integers, " : "");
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

Tensor parse_npy(const MappedFile& file, bool as_table) {
  const auto [header, entries] = split_npy(file.bytes);
  const NpyType type = parse_type(value_of(header, "descr"), as_table);
  const std::string_view fortran = value_of(header, "fortran_order");
  require(fortran.starts_with("True") || fortran.starts_with("False"),
          "{}: fortran_order is neither True nor False", damaged);
  TensorView view{.data = {},
                  .shape = parse_shape(value_of(header, "shape")),
                  .layout = fortran.starts_with("True") ? Layout::fortran : Layout::c};
  if (as_table && view.shape.size() == 1) view.shape.push_back(1);
  require(!as_table || view.shape.size() == 2, "the array has order {}; a table has order 1 or 2",
          view.shape.size());
  const std::size_t cells = Geometry(view.shape, view.layout).cells();
  const std::size_t needed = cells * type.size();
  require(entries.size() >= needed,
          "it is truncated: the shape {} needs {} bytes of entries, and {} remain",
          describe(view.shape), needed, entries.size());
  require(entries.size() == needed,
          "it has {} bytes after its {} array, perhaps a second array; save one per file",
          entries.size() - needed, describe(view.shape));
  require((file.bytes.size() - needed) % type.size() == 0,
          "{}: it is not padded to align the entries", damaged);

  if (type.convert != nullptr) {
    const auto converted = allocate_buffer<double>(cells);
    type.convert(entries, {converted.get(), cells});
    view.data = converted.get();
    return {view, converted};
  }
  if (type.size() == sizeof(float)) {
    view.data = reinterpret_cast<const float*>(entries.data());
  } else {
    view.data = reinterpret_cast<const double*>(entries.data());
  }
  return {view, file.mapping};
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

bool is_npy(const MappedFile& file) { return file.bytes.starts_with(magic); }

Tensor npy_table(const MappedFile& file) { return parse_npy(file, true); }

Tensor read_npy(const std::filesystem::path& path) {
  return naming_file(path, map_file(path),
                     [](const MappedFile& file) { return parse_npy(file, false); });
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

// NumPy's .npy format, versions 1 to 3: a magic string, a version, the header's length, a Python
// dictionary of descr, fortran_order and shape, and then the entries.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <string>

#include "core/require.hpp"
#include "io/file_access.hpp"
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

/// Bytes per entry.
std::size_t parse_type(std::string_view text) {
  require(!text.starts_with('['), "it holds records, not plain numbers");
  const std::string_view type = text.substr(0, text.find_first_of("'\""));
  if (type == "<f4") return sizeof(float);
  if (type == "<f8") return sizeof(double);
  const auto printable = [](char letter) { return letter > ' ' && letter <= '~'; };
  require(type.size() <= 16 && std::ranges::all_of(type, printable), "{}", damaged);
  reject(
      "its dtype is '{}', and only little-endian float32 and float64 are read; save "
      "array.astype('<f8')",
      type);
}

TensorView parse_npy(std::string_view bytes) {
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

  const std::string_view header = bytes.substr(header_at, length);
  const std::size_t entry_size = parse_type(value_of(header, "descr"));
  const std::string_view fortran = value_of(header, "fortran_order");
  require(fortran.starts_with("True") || fortran.starts_with("False"),
          "{}: fortran_order is neither True nor False", damaged);
  TensorView view{.data = {},
                  .shape = parse_shape(value_of(header, "shape")),
                  .layout = fortran.starts_with("True") ? Layout::fortran : Layout::c};
  const std::size_t needed = Geometry(view.shape, view.layout).cells() * entry_size;
  const std::size_t present = bytes.size() - entries_at;
  require(present >= needed,
          "it is truncated: the shape {} needs {} bytes of entries, and {} remain",
          describe(view.shape), needed, present);
  require(present == needed,
          "it has {} bytes after its {} array, perhaps a second array; save one per file",
          present - needed, describe(view.shape));
  require(entries_at % entry_size == 0, "{}: it is not padded to align the entries", damaged);

  const void* entries = &bytes[entries_at];
  if (entry_size == sizeof(float)) {
    view.data = static_cast<const float*>(entries);
  } else {
    view.data = static_cast<const double*>(entries);
  }
  return view;
}

}  // namespace

Tensor read_npy(const std::filesystem::path& path) {
  const MappedFile file = map_file(path);
  try {
    return {parse_npy(file.bytes), file.mapping};
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.what());
  }
}

void write_npy(const std::filesystem::path& path, const TensorView& tensor) {
  const Index cells = Geometry(tensor.shape, tensor.layout).cells();
  const std::string_view entries = std::visit(
      [&](const auto* data) {
        return std::string_view(reinterpret_cast<const char*>(data), cells * sizeof(*data));
      },
      tensor.data);
  std::string header = fmt::format(
      "{{'descr': '<f{}', 'fortran_order': {}, 'shape': ({}), }}", entries.size() / cells,
      tensor.layout == Layout::fortran ? "True" : "False", fmt::join(tensor.shape, ", "));
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - ((magic.size() + 4 + header.size()) % alignment), ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() % 256),
                                       static_cast<char>(header.size() / 256)};
  write_atomically(path, {magic, version_and_length, header, entries});
}

}  // namespace planted

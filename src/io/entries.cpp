#include "io/entries.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "io/cells.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

static_assert(std::endian::native == std::endian::little, "entries are used in place");

struct StoredHalf {
  std::uint16_t bits;
};

struct StoredFlag {
  std::uint8_t byte;
};

float decoded(StoredHalf half) {
  constexpr std::uint32_t exponent = 0x7C00;
  const std::uint32_t moved = (half.bits & 0x7FFFU) << 13U;
  // The product moves the exponent's bias from 15 to 127, subnormals included.
  const float size = (half.bits & exponent) == exponent ? std::bit_cast<float>(moved | 0x7F800000U)
                                                        : std::bit_cast<float>(moved) * 0x1p112F;
  return (half.bits & 0x8000U) != 0 ? -size : size;
}

double decoded(StoredFlag flag) { return flag.byte != 0 ? 1 : 0; }
float decoded(float value) { return value; }

template <class Stored>
double decoded(Stored value) {
  if constexpr (std::is_integral_v<Stored> && sizeof(Stored) == sizeof(double)) {
    const auto bits = static_cast<std::uint64_t>(value);
    const std::uint64_t size = std::cmp_less(value, 0) ? -bits : bits;
    require(std::countl_zero(size) + std::countr_zero(size) >= 64 - 53,
            "it holds the integer {}, which float64 would round; convert the array to floats, or "
            "subtract a constant",
            value);
  }
  return static_cast<double>(value);
}

template <class Stored>
Tensor converted(const MappedFile& entries, bool big_endian, TensorView view) {
  using Entry = decltype(decoded(Stored()));
  const char* const start = entries.bytes.data();
  if (std::is_same_v<Stored, Entry> && !big_endian &&
      reinterpret_cast<std::uintptr_t>(start) % sizeof(Entry) == 0) {
    view.data = reinterpret_cast<const Entry*>(start);
    return {view, entries.mapping};
  }
  const Index cells = count_cells(view.shape);
  check_array_fits(view.shape, sizeof(Entry));
  const auto out = allocate_buffer<Entry>(std::max<Index>(1, cells));
  parallel_ranges(cells, 1 << 20, [&](Index begin, Index end) {
    for (Index at = begin; at < end; ++at) {
      std::array<char, sizeof(Stored)> bytes;
      std::memcpy(bytes.data(), start + (at * sizeof(Stored)), sizeof(Stored));
      if (big_endian) std::ranges::reverse(bytes);
      out.get()[at] = decoded(std::bit_cast<Stored>(bytes));
    }
    entries.release({start + (begin * sizeof(Stored)), start + (end * sizeof(Stored))});
  });
  view.data = out.get();
  return {view, out};
}

struct EntryDecoder {
  char kind;
  std::size_t size;
  Tensor (*convert)(const MappedFile&, bool, TensorView);
};

template <class Stored>
constexpr EntryDecoder decoder(char kind) {
  return {kind, sizeof(Stored), converted<Stored>};
}

const EntryDecoder* decoder_of(EntryType type) {
  static constexpr std::array decoders{
      decoder<StoredFlag>('b'),    decoder<std::int8_t>('i'),   decoder<std::int16_t>('i'),
      decoder<std::int32_t>('i'),  decoder<std::int64_t>('i'),  decoder<std::uint8_t>('u'),
      decoder<std::uint16_t>('u'), decoder<std::uint32_t>('u'), decoder<std::uint64_t>('u'),
      decoder<StoredHalf>('f'),    decoder<float>('f'),         decoder<double>('f'),
      decoder<long double>('f')};
  const auto* found = std::ranges::find_if(decoders, [&](const EntryDecoder& known) {
    return known.kind == type.kind && known.size == type.size;
  });
  return found == decoders.end() ? nullptr : found;
}

std::string listed_arrays(std::span<const NamedArray> arrays) {
  constexpr std::size_t most_shown = 30;
  std::vector<std::string> shown;
  for (const NamedArray& array : arrays.first(std::min(arrays.size(), most_shown))) {
    const std::string size = array.shape.empty() ? "one number" : describe(array.shape);
    shown.push_back(
        fmt::format("{} ({})", cited(array.name), array.numeric ? size : "no real numbers"));
  }
  if (arrays.size() > most_shown)
    shown.push_back(fmt::format("and {} more", arrays.size() - most_shown));
  return shown.empty() ? "nothing" : fmt::to_string(fmt::join(shown, ", "));
}

}  // namespace

bool EntryType::is_real() const { return decoder_of(*this) != nullptr; }

Index count_cells(const Shape& shape) {
  double bound = 1;
  for (const Index side : shape) {
    require(side >= 0, "the shape is {}; every mode needs at least one index", describe(shape));
    bound *= static_cast<double>(std::max<Index>(1, side));
  }
  require(bound <= 0x1p56, "the shape {} has {:.3g} entries, which no machine can hold",
          describe(shape), bound);
  Index cells = 1;
  for (const Index side : shape) cells *= side;
  return cells;
}

void check_array_fits(const Shape& shape, std::size_t bytes_per_cell) {
  const double bytes = static_cast<double>(count_cells(shape)) * bytes_per_cell;
  require(bytes <= installed_memory(),
          "a dense {} array needs {:.3g} GB of memory, and the machine has {:.3g} GB",
          describe(shape), bytes / 1e9, installed_memory() / 1e9);
}

Tensor decode_entries(const MappedFile& entries, EntryType type, const Shape& shape,
                      Layout layout) {
  const std::size_t needed = count_cells(shape) * type.size;
  require(entries.bytes.size() >= needed,
          "it is truncated: the shape {} needs {} bytes of entries, and {} remain", describe(shape),
          needed, entries.bytes.size());
  return decoder_of(type)->convert(entries, type.big_endian, {{}, shape, layout});
}

std::vector<double> entries_of(const Tensor& array) {
  const Index cells = count_cells(array.view.shape);
  return std::visit([&](const auto* data) { return std::vector<double>(data, data + cells); },
                    array.view.data);
}

CoordinateTensor from_indices(const Shape& shape, std::span<const std::span<const double>> indices,
                              std::vector<double> values) {
  const std::size_t order = indices.size();
  require(shape.size() == order && std::ranges::min(shape) >= 0 &&
              std::ranges::max(shape) <= Index{1} << 32,
          "its sparse array has the shape {}; it needs {} sides of at most 2^32", describe(shape),
          order);
  std::vector<std::uint32_t> cells(values.size() * order);
  for (std::size_t mode = 0; mode < order; ++mode) {
    require(indices[mode].size() == values.size(), "its sparse array has {} indices for {} values",
            indices[mode].size(), values.size());
    for (std::size_t entry = 0; entry < values.size(); ++entry) {
      const double index = indices[mode][entry];
      require(index >= 0 && index < shape[mode], "its sparse {} array has the index {} in mode {}",
              describe(shape), index, mode);
      cells[(entry * order) + mode] = static_cast<std::uint32_t>(index);
    }
  }
  return {shape, std::move(cells), std::move(values)};
}

CoordinateTensor from_compressed(const Shape& shape, int outer_mode, std::span<const double> starts,
                                 std::span<const double> inner, std::vector<double> values) {
  constexpr std::string_view broken = "its sparse matrix is damaged";
  require(shape.size() == 2 && !starts.empty() && std::ssize(starts) - 1 == shape[outer_mode] &&
              starts[0] == 0,
          "{}", broken);
  std::vector<double> outer;
  for (std::size_t slice = 1; slice < starts.size(); ++slice) {
    require(starts[slice] >= starts[slice - 1] &&
                starts[slice] <= std::min(inner.size(), values.size()),
            "{}", broken);
    outer.resize(static_cast<std::size_t>(starts[slice]), static_cast<double>(slice - 1));
  }
  // Room may be kept for more entries.
  values.resize(outer.size());
  std::array indices{inner.first(outer.size()), inner.first(outer.size())};
  indices[outer_mode] = outer;
  return from_indices(shape, indices, std::move(values));
}

std::size_t choose_array(std::span<const NamedArray> arrays,
                         const std::optional<std::string>& variable) {
  if (variable) {
    const auto found = std::ranges::find(arrays, *variable, &NamedArray::name);
    require(found != arrays.end() && found->numeric,
            "it has no array of real numbers called {}; it holds {}", cited(*variable),
            listed_arrays(arrays));
    return found - arrays.begin();
  }
  const auto count = std::ranges::count(arrays, true, &NamedArray::numeric);
  require(count > 0, "it has no array of real numbers; it holds {}", listed_arrays(arrays));
  require(count == 1, "it holds several arrays, so choose one with --variable: {}",
          listed_arrays(arrays));
  return std::ranges::find(arrays, true, &NamedArray::numeric) - arrays.begin();
}

}  // namespace planted

// MATLAB's .mat files, up to version 7 through matio. A field of a struct is a variable with a
// dotted name.
#include <cstring>
#include <mutex>

#include "core/parallel.hpp"
#include "io/archives.hpp"
#include "io/cells.hpp"
#include "io/entries.hpp"
#include "io/modules.hpp"
#include "io/unpacking.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

constexpr std::size_t matlab_header_size = 128;

/// matio reports many faults only to its log, and goes on.
std::string& matio_fault() {
  static std::string fault;
  return fault;
}

void note_matio_fault(int level, char* message) {  // NOLINT(readability-non-const-parameter)
  if (level <= MATIO_LOG_LEVEL_CRITICAL && matio_fault().empty()) matio_fault() = message;
}

void require_undamaged(bool succeeded) {
  require(succeeded && matio_fault().empty(), "the MATLAB file is truncated or damaged{}",
          matio_fault().empty() ? "" : ": " + cited(matio_fault()));
}

bool is_hdf5_based(std::string_view bytes) {
  return bytes.substr(matlab_header_size - 4, 2).find('\2') != std::string_view::npos;
}

/// Each variable is a type, a size and its bytes. Returns those bytes if they are compressed, and
/// throws if the file is truncated, which matio would pass over.
std::vector<std::string_view> zlib_streams(std::string_view bytes) {
  const auto word = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof(value));
    return bytes[matlab_header_size - 1] == 'I' ? __builtin_bswap32(value) : value;
  };
  std::vector<std::string_view> streams;
  std::size_t at = matlab_header_size;
  for (; at + 8 <= bytes.size(); at += std::size_t{8} + word(at + 4))
    streams.push_back(bytes.substr(at + 8, word(at) == MAT_T_COMPRESSED ? word(at + 4) : 0));
  require(at <= bytes.size(), "it is truncated: its variables need {} bytes, and it has {}", at,
          bytes.size());
  return streams;
}

std::optional<EntryType> type_of_entries(matio_types type) {
  switch (type) {
    case MAT_T_DOUBLE:
      return EntryType{'f', 8};
    case MAT_T_SINGLE:
      return EntryType{'f', 4};
    case MAT_T_INT8:
      return EntryType{'i', 1};
    case MAT_T_INT16:
      return EntryType{'i', 2};
    case MAT_T_INT32:
      return EntryType{'i', 4};
    case MAT_T_INT64:
      return EntryType{'i', 8};
    case MAT_T_UINT8:
      return EntryType{'u', 1};
    case MAT_T_UINT16:
      return EntryType{'u', 2};
    case MAT_T_UINT32:
      return EntryType{'u', 4};
    case MAT_T_UINT64:
      return EntryType{'u', 8};
    default:
      return {};
  }
}

/// A variable or a field, which lasts as long as the outermost variable.
using MatlabVariable = std::shared_ptr<matvar_t>;

struct MatlabContents {
  std::vector<NamedArray> arrays;
  std::vector<MatlabVariable> variables;

  void add(const std::string& name, const MatlabVariable& variable, int depth) {
    Shape shape;
    if (variable->dims != nullptr) shape.assign(variable->dims, variable->dims + variable->rank);
    constexpr int most_depth = 8;
    if (variable->class_type == MAT_C_STRUCT && shape == Shape{1, 1} && depth < most_depth)
      return add_fields(name, variable, depth);
    const bool numeric = variable->class_type >= MAT_C_SPARSE &&
                         variable->class_type <= MAT_C_UINT64 && variable->isComplex == 0;
    arrays.push_back({name, shape, numeric});
    variables.push_back(variable);
  }

  void add_fields(const std::string& name, const MatlabVariable& variable, int depth) {
    const MatlabCalls& matio = matlab_calls();
    char* const* const names = matio.field_names(variable.get());
    if (names == nullptr || variable->data == nullptr) return;
    for (unsigned place = 0; place < matio.field_count(variable.get()); ++place) {
      matvar_t* const field = matio.field(variable.get(), place, 0);
      if (field != nullptr && names[place] != nullptr)
        add(fmt::format("{}.{}", name, names[place]), {variable, field}, depth + 1);
    }
  }
};

Tensor matlab_entries(const MatlabVariable& variable, const void* data, std::size_t size,
                      EntryType type, const Shape& shape) {
  require_undamaged(data != nullptr || size == 0);
  return decode_entries({{static_cast<const char*>(data), size}, variable}, type, shape,
                        Layout::fortran);
}

CoordinateTensor matlab_sparse(const MatlabVariable& variable, EntryType type, const Shape& shape) {
  const auto* sparse = static_cast<const mat_sparse_t*>(variable->data);
  require_undamaged(sparse != nullptr);
  const auto numbers = [&](const void* data, Index count, EntryType stored) {
    return entries_of(matlab_entries(variable, data, count * stored.size, stored, {count}));
  };
  return from_compressed(shape, 1, numbers(sparse->jc, sparse->njc, {'u', 4}),
                         numbers(sparse->ir, sparse->nir, {'u', 4}),
                         numbers(sparse->data, sparse->ndata, type));
}

/// Before matio allocates what the shape asks for.
void check_matlab_shape(const matvar_t& variable, const Shape& shape, std::string_view bytes) {
  if (variable.class_type == MAT_C_SPARSE) return;
  require(count_cells(shape) <= most_deflation * bytes.size(),
          "the MATLAB file is damaged: its {} bytes cannot hold a {} array", bytes.size(),
          describe(shape));
  check_array_fits(shape, variable.class_type == MAT_C_SINGLE ? sizeof(float) : sizeof(double));
}

}  // namespace

bool is_matlab(std::string_view bytes) {
  using namespace std::string_view_literals;
  return bytes.size() >= matlab_header_size &&
         is_one_of(bytes.substr(matlab_header_size - 4, 4),
                   {"\0\1IM"sv, "\1\0MI"sv, "\0\2IM"sv, "\2\0MI"sv});
}

RecoverInput matlab_input(decltype(RecoverInput::data) data, const std::string& name) {
  return {.data = std::move(data), .remarks = {"the variable " + cited(name)}, .format = "mat"};
}

RecoverInput read_matlab(const std::filesystem::path& path, const MappedFile& file,
                         const std::optional<std::string>& variable) {
  require(file.on_disk, "a MATLAB file cannot be read from a pipe, or gzipped");
  const MatlabCalls& matio = matlab_calls();
  // Neither matio nor HDF5 may be used by two threads.
  static std::mutex in_use;
  const std::scoped_lock lock(in_use);
  if (is_hdf5_based(file.bytes)) return read_matlab_hdf5(path, variable);
  const std::vector<std::string_view> streams = zlib_streams(file.bytes);
  matio_fault().clear();
  matio.set_log("planted", note_matio_fault);
  const std::unique_ptr<mat_t, decltype(matio.close)> opened(
      matio.open(path.c_str(), MAT_ACC_RDONLY), matio.close);
  require_undamaged(opened != nullptr);
  MatlabContents contents;
  std::vector<std::string_view> stream_of;
  for (const std::string_view stream : streams) {
    matvar_t* const next = matio.next(opened.get());
    if (next == nullptr) break;
    const MatlabVariable owned(next, matio.free);
    // What has no name belongs to MATLAB's objects.
    if (next->name != nullptr && *next->name != '\0') contents.add(next->name, owned, 0);
    stream_of.resize(contents.arrays.size(), stream);
  }
  require_undamaged(true);
  const std::size_t place = choose_array(contents.arrays, variable);
  const MatlabVariable& chosen = contents.variables[place];
  const Shape& shape = contents.arrays[place].shape;
  check_matlab_shape(*chosen, shape, file.bytes);
  // matio stops before the checksum.
  std::array<bool, 2> sound{};
  parallel_for(2, [&](Index task) {
    sound[task] = task == 0 ? matio.read(opened.get(), chosen.get()) == 0
                            : !is_damaged_zlib(stream_of[place]);
  });
  require_undamaged(sound[0] && sound[1]);
  const std::optional<EntryType> type = type_of_entries(chosen->data_type);
  require_undamaged(type.has_value());
  const std::string& name = contents.arrays[place].name;
  if (chosen->class_type == MAT_C_SPARSE)
    return matlab_input(matlab_sparse(chosen, *type, shape), name);
  return matlab_input(matlab_entries(chosen, chosen->data, chosen->nbytes, *type, shape), name);
}

}  // namespace planted

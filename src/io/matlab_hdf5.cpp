// MATLAB's version 7.3 is HDF5, with the axes reversed and each variable's class in an attribute. A
// sparse matrix is a group of its parts. matio mistakes the classes in files that Python wrote.
#include <algorithm>

#include "core/buffer.hpp"
#include "io/archives.hpp"
#include "io/cells.hpp"
#include "io/entries.hpp"
#include "io/modules.hpp"

namespace planted {
namespace {

Shape reversed_shape(const Hdf5Object& object) {
  return {object.shape.rbegin(), object.shape.rend()};
}

bool holds_reals(const Hdf5Object& object) {
  return EntryType{object.kind, object.size}.is_real() &&
         is_one_of(object.matlab_class, {"", "double", "single", "logical", "int8", "int16",
                                         "int32", "int64", "uint8", "uint16", "uint32", "uint64"});
}

class Hdf5Variables {
 public:
  explicit Hdf5Variables(const std::filesystem::path& path) : path_(path) {
    require(matlab_calls().list_hdf5(path.c_str(), objects_), "{}", damaged);
    std::string sparse_group;
    for (const Hdf5Object& object : objects_) {
      const bool is_part = !sparse_group.empty() && object.path.starts_with(sparse_group + '/');
      if (is_part || (object.is_group && !object.sparse_rows)) continue;
      NamedArray array{object.path, reversed_shape(object), holds_reals(object)};
      std::ranges::replace(array.name, '/', '.');
      if (object.sparse_rows) {
        sparse_group = object.path;
        const Hdf5Object* starts = part(object, "jc");
        const Hdf5Object* values = part(object, "data");
        require(starts != nullptr, "{}", damaged);
        array.shape = {*object.sparse_rows, count_cells(starts->shape) - 1};
        array.numeric = values == nullptr || holds_reals(*values);
      }
      arrays_.push_back(std::move(array));
      variables_.push_back(&object);
    }
  }

  [[nodiscard]] RecoverInput read(const std::optional<std::string>& variable) const {
    const std::size_t place = choose_array(arrays_, variable);
    const Hdf5Object& object = *variables_[place];
    if (!object.sparse_rows) return matlab_input(dense(object), arrays_[place].name);
    // A matrix of zeros has neither rows nor values.
    const auto numbers = [&](std::string_view name) {
      const Hdf5Object* found = part(object, name);
      return found != nullptr ? entries_of(dense(*found)) : std::vector<double>();
    };
    return matlab_input(
        from_compressed(arrays_[place].shape, 1, numbers("jc"), numbers("ir"), numbers("data")),
        arrays_[place].name);
  }

 private:
  static constexpr std::string_view damaged = "the MATLAB file is truncated or damaged";

  [[nodiscard]] const Hdf5Object* part(const Hdf5Object& group, std::string_view name) const {
    const auto found =
        std::ranges::find(objects_, fmt::format("{}/{}", group.path, name), &Hdf5Object::path);
    return found == objects_.end() ? nullptr : &*found;
  }

  [[nodiscard]] Tensor dense(const Hdf5Object& object) const {
    require(holds_reals(object), "{}", damaged);
    const Shape shape = reversed_shape(object);
    check_array_fits(shape, object.size);
    const std::size_t size = count_cells(shape) * object.size;
    const auto bytes = allocate_buffer<char>(size + 1);
    require(matlab_calls().read_hdf5(path_.c_str(), object, bytes.get()), "{}", damaged);
    return decode_entries({{bytes.get(), size}, bytes}, {object.kind, object.size}, shape,
                          Layout::fortran);
  }

  std::filesystem::path path_;
  std::vector<Hdf5Object> objects_;
  std::vector<NamedArray> arrays_;
  std::vector<const Hdf5Object*> variables_;
};

}  // namespace

RecoverInput read_matlab_hdf5(const std::filesystem::path& path,
                              const std::optional<std::string>& variable) {
  return Hdf5Variables(path).read(variable);
}

}  // namespace planted

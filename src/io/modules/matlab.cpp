#include <hdf5.h>

#include <array>

#include "../modules.hpp"

namespace planted {
namespace {

/// A call on one that failed to open fails in turn, and does no harm.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle(Handle&&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle& operator=(Handle&&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

hid_t open_quietly(const char* file) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return H5Fopen(file, H5F_ACC_RDONLY, H5P_DEFAULT);
}

/// Whether the object has an attribute of this name with one value, which is then in `value`.
bool read_attribute(hid_t object, const char* name, hid_t type, void* value) {
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  return H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) == 1 &&
         H5Aread(*attribute, type, value) >= 0;
}

hid_t native_type(hid_t dataset) {
  return H5Tget_native_type(*Handle(H5Dget_type(dataset)), H5T_DIR_ASCEND);
}

void describe_dataset(hid_t dataset, Hdf5Object& object) {
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int order =
      H5Sget_simple_extent_dims(*Handle(H5Dget_space(dataset)), sides.data(), nullptr);
  // An empty array stores its shape in place of entries.
  if (order < 0 || H5Aexists(dataset, "MATLAB_empty") > 0) return;
  object.shape.assign(sides.begin(), sides.begin() + order);
  const Handle type(native_type(dataset));
  object.size = H5Tget_size(*type);
  if (H5Tget_class(*type) == H5T_FLOAT) object.kind = 'f';
  if (H5Tget_class(*type) == H5T_INTEGER)
    object.kind = H5Tget_sign(*type) == H5T_SGN_NONE ? 'u' : 'i';
}

herr_t add_object(hid_t root, const char* path, const H5L_info_t* link, void* objects) {
  // #refs# and #subsystem# hold the insides of cells and objects.
  if (link->type != H5L_TYPE_HARD || *path == '#') return 0;
  const Handle opened(H5Oopen(root, path, H5P_DEFAULT));
  if (*opened < 0) return -1;
  Hdf5Object object{path, H5Iget_type(*opened) == H5I_GROUP};
  std::array<char, 64> name{};
  const Handle text(H5Tcopy(H5T_C_S1));
  H5Tset_size(*text, name.size());
  if (read_attribute(*opened, "MATLAB_class", *text, name.data()))
    object.matlab_class = name.data();
  if (std::int64_t rows = 0; read_attribute(*opened, "MATLAB_sparse", H5T_NATIVE_INT64, &rows))
    object.sparse_rows = rows;
  if (!object.is_group) describe_dataset(*opened, object);
  static_cast<std::vector<Hdf5Object>*>(objects)->push_back(std::move(object));
  return 0;
}

bool list_hdf5(const char* file, std::vector<Hdf5Object>& objects) {
  const Handle opened(open_quietly(file));
  return H5Lvisit(*opened, H5_INDEX_NAME, H5_ITER_INC, add_object, &objects) >= 0;
}

bool read_hdf5(const char* file, const Hdf5Object& dataset, void* entries) {
  const Handle opened(open_quietly(file));
  const Handle data(H5Dopen2(*opened, dataset.path.c_str(), H5P_DEFAULT));
  return H5Dread(*data, *Handle(native_type(*data)), H5S_ALL, H5S_ALL, H5P_DEFAULT, entries) >= 0;
}

}  // namespace
}  // namespace planted

extern "C" const planted::MatlabCalls planted_calls{.set_log = Mat_LogInitFunc,
                                                    .open = Mat_Open,
                                                    .close = Mat_Close,
                                                    .next = Mat_VarReadNextInfo,
                                                    .read = Mat_VarReadDataAll,
                                                    .free = Mat_VarFree,
                                                    .field_count = Mat_VarGetNumberOfFields,
                                                    .field_names = Mat_VarGetStructFieldnames,
                                                    .field = Mat_VarGetStructFieldByIndex,
                                                    .list_hdf5 = planted::list_hdf5,
                                                    .read_hdf5 = planted::read_hdf5};

#pragma once

#include <matio.h>
#include <zip.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// matio and libzip bring HDF5, curl and TLS libraries with them, whose loading would add half to
// the time of a short job. So each is linked to a module, which hands over the calls that we use.
namespace planted {

/// A group, which comes before its members, or a dataset.
struct Hdf5Object {
  std::string path;
  bool is_group = false;
  std::string matlab_class = {};
  std::optional<std::int64_t> sparse_rows = {};
  std::vector<std::int64_t> shape = {};
  char kind = 0;  ///< i, u or f, if the entries are numbers.
  std::size_t size = 0;
};

struct MatlabCalls {
  decltype(&Mat_LogInitFunc) set_log;
  decltype(&Mat_Open) open;
  decltype(&Mat_Close) close;
  decltype(&Mat_VarReadNextInfo) next;
  decltype(&Mat_VarReadDataAll) read;
  decltype(&Mat_VarFree) free;
  decltype(&Mat_VarGetNumberOfFields) field_count;
  decltype(&Mat_VarGetStructFieldnames) field_names;
  decltype(&Mat_VarGetStructFieldByIndex) field;
  // These two return false if the file is damaged.
  bool (*list_hdf5)(const char* file, std::vector<Hdf5Object>& objects);
  bool (*read_hdf5)(const char* file, const Hdf5Object& dataset, void* entries);
};

struct ZipCalls {
  decltype(&zip_source_buffer_create) source;
  decltype(&zip_source_free) free_source;
  decltype(&zip_open_from_source) open;
  decltype(&zip_discard) close;
  decltype(&zip_stat_index) stat;
  decltype(&zip_fopen_index) open_member;
  decltype(&zip_fread) read;
  decltype(&zip_fclose) close_member;
};

// Each loads its module from the program's run path, or throws InputError.
const MatlabCalls& matlab_calls();
const ZipCalls& zip_calls();

}  // namespace planted

#pragma once

#include <optional>
#include <string>

#include "io/file_access.hpp"
#include "planted/coordinate_files.hpp"

// The formats that can hold several arrays, of which `variable` names one. Both throw InputError.
namespace planted {

/// NumPy's savez and savez_compressed, and SciPy's save_npz.
RecoverInput parse_npz(const MappedFile& file, const std::optional<std::string>& variable);

/// Versions 5 to 7.3. The file must be the one at the path.
RecoverInput read_matlab(const std::filesystem::path& path, const MappedFile& file,
                         const std::optional<std::string>& variable);

bool is_matlab(std::string_view bytes);

// For read_matlab.
RecoverInput read_matlab_hdf5(const std::filesystem::path& path,
                              const std::optional<std::string>& variable);
RecoverInput matlab_input(decltype(RecoverInput::data) data, const std::string& name);

}  // namespace planted

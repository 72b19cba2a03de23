#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace planted::testing {

/// A temporary folder.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] std::filesystem::path path(std::string_view name = "") const {
    return root_ / name;
  }
  [[nodiscard]] std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path root_;
};

std::string contents(const std::filesystem::path& path);

/// A file of tests/data.
std::filesystem::path fixture(std::string_view name);

}  // namespace planted::testing

#include "support/scratch.hpp"

#include <fstream>
#include <random>
#include <sstream>

namespace planted::testing {

namespace fs = std::filesystem;

Scratch::Scratch()
    : root_(fs::temp_directory_path() /
            ("planted-test-" + std::to_string(std::random_device()()))) {
  fs::create_directory(root_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

fs::path Scratch::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

fs::path fixture(std::string_view name) { return fs::path(PLANTED_TEST_DATA) / name; }

}  // namespace planted::testing

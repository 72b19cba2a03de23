#pragma once

#include <gtest/gtest.h>

#include <string>

#include "support/scratch.hpp"

namespace planted::testing {

struct Ran {
  int status;
  std::string out;
  std::string error;
};

/// For tests of the program as users run it.
class Shell : public ::testing::Test {
 protected:
  /// Runs in a scratch folder, with the program first on the path.
  [[nodiscard]] Ran shell(const std::string& commands) const;
  [[nodiscard]] std::string file(std::string_view name) const {
    return contents(scratch_.path(name));
  }

 private:
  Scratch scratch_;
};

}  // namespace planted::testing

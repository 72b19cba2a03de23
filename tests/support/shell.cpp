#include "support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

namespace planted::testing {

Ran Shell::shell(const std::string& commands) const {
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >stdout 2>stderr", scratch_.path().string(),
                  std::filesystem::path(PLANTED_PROGRAM).parent_path().string(), commands);
  // NOLINTNEXTLINE(cert-env33-c, concurrency-mt-unsafe): users run the program from a shell.
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), file("stdout"), file("stderr")};
}

}  // namespace planted::testing

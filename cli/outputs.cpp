#include "outputs.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <set>

#include "planted/error.hpp"
#include "planted/files.hpp"
#include "terminal.hpp"

namespace planted::cli {

void check_outputs(const OptionalPaths& outputs, const OptionalPaths& inputs) {
  std::set<std::filesystem::path> taken;
  for (const auto& output : outputs) {
    if (!output) continue;
    std::error_code absent;
    for (const auto& input : inputs) {
      if (input &&
          std::filesystem::equivalent(*output, input == "-" ? "/dev/stdin" : *input, absent)) {
        throw InputError(
            fmt::format("the output {} would overwrite the input {}", *output, *input));
      }
    }
    check_writable(*output);
    if (!taken.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*output), absent))
             .second) {
      throw InputError(fmt::format("{} is named as two different outputs", *output));
    }
  }
}

void show(const std::string& document, const Display& display,
          const std::function<void()>& print_summary) {
  if (display.json) {
    fmt::print("{}", document);
  } else if (!display.quiet) {
    print_summary();
  }
  (void)std::fflush(stdout);
}

void report(const std::string& document, const Display& display,
            const std::function<void()>& print_summary) {
  show(document, display, print_summary);
  if (display.file) write_text(*display.file, document);
}

void print_no_certificate(const std::string& file) {
  print_notice(fmt::format("there is no certificate, so {} was not written", file));
}

}  // namespace planted::cli

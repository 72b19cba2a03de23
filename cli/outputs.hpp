#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace planted::cli {

/// How a command shows its result.
struct Display {
  bool json = false;
  bool quiet = false;
  std::optional<std::string> file = {};  ///< Where the JSON document is saved.
};

using OptionalPaths = std::vector<std::optional<std::string>>;

/// Throws InputError now if an output could not be written, or is an input or another output.
void check_outputs(const OptionalPaths& outputs, const OptionalPaths& inputs);

/// Prints the document or the summary, as the display asks. Call it before saving anything, so that
/// a full disk does not lose a long job.
void show(const std::string& document, const Display& display,
          const std::function<void()>& print_summary);

/// Shows the document, and then saves it if the display names a file.
void report(const std::string& document, const Display& display,
            const std::function<void()>& print_summary);

/// For a --certificate that stays unwritten.
void print_no_certificate(const std::string& file);

}  // namespace planted::cli

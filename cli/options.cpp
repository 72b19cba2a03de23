#include "options.hpp"

#include <algorithm>

#include "planted/spike.hpp"

namespace planted::cli {

void add_display(CLI::App& command, Display& display) {
  command.add_flag("--json", display.json, "Print the JSON document instead of the summary");
  command.add_flag("-q,--quiet", display.quiet, "Print no summary and no progress");
}

void add_output(CLI::App& command, Display& display) {
  add_file(command, "-o,--output", display.file, "Save the JSON document");
}

void add_time_limit(CLI::App& command, Control& control) {
  add_number(command, "--time-limit", control.time_limit, "Then return the best so far")
      ->type_name("SECONDS");
}

void add_threads(CLI::App& command, Control& control) {
  add_integer(command, "--threads", control.threads, "Most threads to use (default: every core)");
}

void add_common(CLI::App& command, std::uint64_t& seed, Control& control, Display& display) {
  add_integer(command, "--seed", seed, "Seed of the random numbers")->capture_default_str();
  add_threads(command, control);
  add_display(command, display);
}

std::vector<Index> parse_counts(const std::string& name, std::string text) {
  std::ranges::replace(text, 'x', ',');
  std::vector<Index> counts;
  for (std::string& word : CLI::detail::split(text, ',')) {
    CLI::detail::trim(word);
    counts.push_back(word == "all" ? all_indices : parse_integer<Index>(name, word));
  }
  return counts;
}

CLI::Option* add_counts(CLI::App& command, const std::string& name, std::vector<Index>& counts,
                        const std::string& help) {
  const auto store = [name, &counts](const std::string& text) {
    counts = parse_counts(name, text);
  };
  return command.add_option_function<std::string>(name, store, help)->type_name("N[,N...]");
}

}  // namespace planted::cli

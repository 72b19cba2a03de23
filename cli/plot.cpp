#include <unistd.h>

#include <CLI/App.hpp>
#include <filesystem>
#include <string>

#include "commands.hpp"
#include "planted/error.hpp"

namespace planted::cli {

void add_plot(CLI::App& app) {
  app.add_subcommand("plot", "Draw a saved result (needs the Python package)");
}

void run_plot(std::span<char*> arguments) {
  const std::string script = "planted-plot";
  // An environment that is not activated has its scripts beside this program, and not on the path.
  const std::string beside = std::filesystem::path(arguments[0]).replace_filename(script);
  for (std::string program : {beside, script}) {
    arguments[1] = program.data();
    execvp(program.c_str(), &arguments[1]);
  }
  throw InputError(
      "plot needs the Python package, and its planted-plot is not on the path; run `pip install .` "
      "in the folder of planted's sources, or install its wheel");
}

}  // namespace planted::cli

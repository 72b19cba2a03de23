#include "planted/info.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "commands.hpp"
#include "input_options.hpp"
#include "options.hpp"
#include "table_options.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct InfoRequest {
  std::string file;
  InputOptions input;
  Control control;
  Display display;
};

void print_info(const std::string& file, const FileInfo& info) {
  const RecoverInput& input = info.input;
  const Shape shape = input.shape();
  std::string size = shape.empty() ? "one number" : fmt::to_string(fmt::join(shape, " x "));
  if (std::holds_alternative<Hypergraph>(input.data))
    size = fmt::format("{}, {}", counted(shape[0], "node"), counted(info.stored, "edge"));
  if (std::holds_alternative<CoordinateTensor>(input.data))
    size += fmt::format(", {} listed", counted(info.stored, "cell"));
  fmt::print("{}: {}, {}\n  sum {:.10g}, missing {}",
             file == "-" ? "standard input" : printable(file), input.format, size, info.sum,
             info.missing);
  if (info.least) fmt::print(", from {:.6g} to {:.6g}", *info.least, *info.most);
  fmt::print("\n");
  if (!input.node_names.empty())
    fmt::print("  nodes: {}\n", printable(first_few_names(input.node_names)));
  for (std::size_t mode = 0; mode < input.mode_names.size(); ++mode) {
    const auto& [title, indices] = input.mode_names[mode];
    if (indices.empty()) continue;
    fmt::print("  mode {}{}: {}\n", mode, title.empty() ? "" : ", " + printable(title),
               printable(first_few_names(indices)));
  }
  if (!input.set_aside.empty())
    fmt::print("  set aside {}\n", printable(first_few_names(input.set_aside)));
  for (const std::string& remark : input.remarks) fmt::print("  {}\n", printable(remark));
}

void run(InfoRequest& request) {
  check_outputs({request.display.file}, {request.file});
  request.input.table.threads = request.control.threads;
  const FileInfo info = inspect(request.file, request.input);
  // The document lists every name, which the summary need not wait for.
  const std::string document = request.display.json || request.display.file ? to_json(info) : "";
  report(document, request.display, [&] { print_info(request.file, info); });
}

}  // namespace

void add_info(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("info", "Say how a file is read, and what it holds");
  const auto request = std::make_shared<InfoRequest>();
  add_input(command, request->file, request->input);
  add_output(command, request->display);
  add_threads(command, request->control);
  add_display(command, request->display);
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli

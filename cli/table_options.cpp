#include "table_options.hpp"

#include <fmt/format.h>

#include "options.hpp"
#include "terminal.hpp"

namespace planted::cli {

std::string first_few_names(std::span<const std::string> names) {
  const auto shown = names.first(std::min<std::size_t>(names.size(), 6));
  return fmt::format(
      "{}{}", fmt::join(shown, ", "),
      shown.size() < names.size() ? fmt::format(" and {} more", names.size() - shown.size()) : "");
}

void add_table_options(CLI::App& command, TableOptions& options) {
  command.add_option("--variable", options.variable, "Which array of a .npz or .mat file")
      ->type_name("NAME")
      ->group("Input");
  for (CLI::Option* list :
       {command.add_option("--columns", options.columns, "Use these, by name or position from 0"),
        command.add_option("--ignore", options.ignore, "Leave these columns out")}) {
    list->delimiter(',')->allow_extra_args(false)->type_name("NAME[,NAME...]")->group("Input");
  }
  add_layout_word(command, "--delimiter", options.delimiter,
                  {{"comma", ','},
                   {",", ','},
                   {"semicolon", ';'},
                   {";", ';'},
                   {"tab", '\t'},
                   {"\t", '\t'},
                   {"\\t", '\t'},
                   {"space", ' '},
                   {" ", ' '},
                   {"bar", '|'},
                   {"|", '|'}},
                  "comma|semicolon|tab|space|bar", "Between cells (default: found from the file)");
  add_layout_word(command, "--decimal", options.decimal,
                  {{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}}, "point|comma",
                  "The decimal mark");
  add_layout_word(command, "--row-names", options.row_names, {{"yes", true}, {"no", false}},
                  "yes|no", "Whether the first column names the rows");
  const auto store_header = [&options](const std::string& line) {
    options.header = line == "none" ? 0 : parse_integer<Index>("--header", line);
  };
  command
      .add_option_function<std::string>("--header", store_header,
                                        "The line that names the columns, from 1")
      ->type_name("LINE|none")
      ->group("Input");
  command.add_option("--encoding", options.encoding, "Such as windows-1252 (default: Unicode)")
      ->type_name("NAME")
      ->group("Input");
}

std::string describe_table(const std::string& file, const DataTable& table) {
  const Shape& shape = table.values.view.shape;
  const std::string read =
      fmt::format("{}: {}, {}{}", file == "-" ? "standard input" : file, counted(shape[0], "row"),
                  counted(shape[1], "column"),
                  table.names.empty() ? "" : " (" + first_few_names(table.names) + ")");
  std::vector<std::string> notes = table.remarks;
  if (!table.set_aside.empty())
    notes.insert(notes.begin(), "set aside " + first_few_names(table.set_aside));
  return printable(read) +
         (notes.empty() ? "" : "\n  " + printable(fmt::to_string(fmt::join(notes, "; "))));
}

}  // namespace planted::cli

#include "input_options.hpp"

#include "table_options.hpp"

namespace planted::cli {

void add_input(CLI::App& command, std::string& file, InputOptions& options) {
  command
      .add_option("FILE", file,
                  "An array (.npy, .npz, .mat, .mtx, .tns), a wide or long table, or an edge list")
      ->required();
  add_layout_word(command, "--as", options.form,
                  {{"matrix", TextForm::matrix},
                   {"long", TextForm::long_table},
                   {"coordinates", TextForm::coordinates},
                   {"edges", TextForm::edges}},
                  "matrix|long|coordinates|edges", "What a text's rows are (default: found)");
  add_table_options(command, options.table);
}

RecoverInput read_input(const std::string& file, InputOptions options, const Control& control) {
  options.table.threads = control.threads;
  RecoverInput input = read_recover_input(file, options);
  if (!input.set_aside.empty())
    input.remarks.push_back("set aside " + first_few_names(input.set_aside));
  return input;
}

}  // namespace planted::cli

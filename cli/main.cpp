#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

using planted::cli::bad_input_status;

constexpr int rejected_status = 1;

int fail(std::string_view message) noexcept {
  planted::cli::print_notice(message);
  return bad_input_status;
}

int run(int argument_count, char** arguments) {
  if (argument_count > 1 && arguments[1] == std::string_view("plot"))
    planted::cli::run_plot(std::span(arguments, argument_count));
  CLI::App app("Finds structure hidden in noisy high-dimensional data.", "planted");
  app.set_version_flag("--version", "planted " PLANTED_VERSION);
  app.require_subcommand(0, 1);
  planted::cli::add_recover(app);
  planted::cli::add_detect(app);
  planted::cli::add_sparse_pca(app);
  planted::cli::add_cluster(app);
  planted::cli::add_certify(app);
  planted::cli::add_predict(app);
  planted::cli::add_sos(app);
  planted::cli::add_verify(app);
  planted::cli::add_limits(app);
  planted::cli::add_simulate(app);
  planted::cli::add_sweep(app);
  planted::cli::add_info(app);
  planted::cli::add_plot(app);
  try {
    app.parse(argument_count, arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const planted::cli::Rejected&) {
    return rejected_status;
  } catch (const CLI::ParseError& error) {
    return fail(fmt::format("{} (see --help)", error.what()));
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return bad_input_status;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    return fail("cannot write to standard output");
  return planted::cli::interrupted() ? planted::cli::interrupted_status : 0;
}

}  // namespace

int main(int argument_count, char** arguments) {
  planted::cli::end_on_interrupt();
  // A limit on the size of files is then an error like a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  planted::stop_blas_threads();
  try {
    return run(argument_count, arguments);
  } catch (const std::bad_alloc&) {
    return fail("out of memory");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

#pragma once

#include <CLI/App.hpp>
#include <exception>
#include <span>

namespace planted::cli {

/// Thrown by a command once it has reported that a certificate is wrong.
struct Rejected : std::exception {};

void add_certify(CLI::App& app);
void add_cluster(CLI::App& app);
void add_detect(CLI::App& app);
void add_info(CLI::App& app);
void add_limits(CLI::App& app);
void add_plot(CLI::App& app);
void add_predict(CLI::App& app);
void add_recover(CLI::App& app);
void add_simulate(CLI::App& app);
void add_sos(CLI::App& app);
void add_sparse_pca(CLI::App& app);
void add_sweep(CLI::App& app);
void add_verify(CLI::App& app);

/// Hands the process over to the Python package, which parses the options. Takes main's arguments.
[[noreturn]] void run_plot(std::span<char*> arguments);

}  // namespace planted::cli

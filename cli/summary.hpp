#pragma once

#include <string_view>

#include "planted/recover.hpp"
#include "planted/score.hpp"
#include "planted/simulate.hpp"

// What the commands print for a reader.
namespace planted::cli {

void print_recovery(std::string_view file, const RecoverResult& result);
void print_score(const Score& score);
void print_simulation(std::string_view file, std::string_view truth_file,
                      const SimulatedTensor& simulated);

}  // namespace planted::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planted/documents.hpp"
#include "planted/simulate_samples.hpp"
#include "planted/sparse_pca.hpp"

// The JSON documents of docs/sparse-pca.md.
namespace planted {

/// What the user's file calls the variables. Each list is empty if it does not say.
struct VariableNames {
  std::vector<std::string> names = {};
  std::vector<Index> positions = {};  ///< Of their columns in the file.
};

[[nodiscard]] std::string to_json(const SparsePcaResult& result,
                                  const VariableNames& variables = {}, double read_seconds = 0,
                                  const std::optional<Score>& score = {});

/// The truth, with the settings that made it. read_truth() reads it.
[[nodiscard]] std::string to_json(const SimulatedSamples& simulated);

}  // namespace planted

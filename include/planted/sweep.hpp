#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planted/team.hpp"

// Runs methods on simulated data, over a grid of settings (docs/sweeps.md).
namespace planted {

enum class SweepModel { tensor, mixture };

constexpr std::array<std::string_view, 2> names(SweepModel /*tag*/) {
  return {"tensor", "mixture"};
}

struct SweepParameter {
  std::string_view name;
  std::string_view fallback;  ///< If empty, the simulator or the method decides.
  std::string_view help;
  bool of_method = false;  ///< Otherwise it is the data's.
  bool required = false;
};

/// In the order of their columns.
[[nodiscard]] std::vector<SweepParameter> sweep_parameters(SweepModel model);

struct SweepOptions {
  SweepModel model = SweepModel::tensor;
  /// By parameter: values and ranges, separated by commas, such as "1,2,4", "8:20:2" or "8:64:x2".
  std::map<std::string, std::string, std::less<>> grid = {};
  Index trials = 20;  ///< Instances at each point of the grid.
  /// Required. The CSV file that rows are added to. Trials that it holds are not run again.
  std::filesystem::path rows = {};
  /// What a successful trial's outcome satisfies. If empty, "exact>=1" or "error<=0.05".
  std::string success = {};
  double trial_time_limit = std::numeric_limits<double>::infinity();  ///< Seconds.
  std::uint64_t seed = 0;
  Team* team = nullptr;
  Control control = {};
};

/// With the ends of a 95% confidence interval. An end that lies beyond the grid is absent.
struct SweepEstimate {
  double value = 0;
  std::optional<double> low = {};
  std::optional<double> high = {};
};

/// One method with its options, on one kind of data.
struct SweepCell {
  std::vector<std::string> values = {};  ///< By parameter; empty where one does not apply.
  Index trials = 0;
  Index successes = 0;
  Index timed_out = 0;  ///< Trials that met their own time limit. They count like any other.
  SweepEstimate rate = {};
  std::vector<double> medians = {};  ///< By outcome; NaN if no trial has it.
};

/// Where the cells that differ only in the strength of the signal reach two rates of success.
struct SweepThreshold {
  std::vector<std::string> values = {};  ///< By parameter, with that one empty.
  std::optional<SweepEstimate> at_50 = {};
  std::optional<SweepEstimate> at_90 = {};
};

/// Trials that a simulator or a method would not take, such as an SDP at order 3. They have no row.
struct SweepRefusal {
  std::string reason;
  Index trials = 0;
};

struct SweepResult {
  Status status = Status::done;
  SweepOptions settings = {};  ///< As used: every parameter with a fallback is in the grid.
  std::vector<std::string> parameters = {};
  std::vector<std::string> outcomes = {};
  std::string signal = {};            ///< The parameter along which thresholds lie.
  Index planned = 0;                  ///< Trials, over all the cells.
  Index resumed = 0;                  ///< Of those, found in the file,
  Index added = 0;                    ///< and run now.
  std::vector<SweepCell> cells = {};  ///< Those that have a trial.
  std::vector<SweepThreshold> thresholds = {};
  std::vector<SweepRefusal> refusals = {};
  double read_seconds = 0;
  double seconds = 0;
};

/// Only a team's leader gets the result. Throws InputError.
[[nodiscard]] std::optional<SweepResult> sweep(const SweepOptions& options);

[[nodiscard]] std::string to_json(const SweepResult& result);

}  // namespace planted

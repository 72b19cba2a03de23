#pragma once

#include <functional>

#include "sweep/axis.hpp"

// What a sweep needs to know of a model.
namespace planted {

struct TrialOutcome {
  Status status = Status::done;
  std::vector<double> values = {};  ///< NaN where one does not apply.
};

/// Runs a method on one instance, which it keeps. Throws InputError.
using TrialRunner = std::function<TrialOutcome(const GridPoint&, const Control&)>;

struct Experiment {
  std::vector<SweepAxis> axes;  ///< The data's, then "method", then the methods' options.
  std::vector<std::string> outcomes;
  std::string_view signal;
  std::string_view success;
  /// Fills in those of the data's values that follow from the others.
  std::function<void(const GridPoint&, std::vector<std::string>&)> complete = {};
  /// Draws an instance; nothing if that is cancelled. Throws InputError.
  std::function<TrialRunner(const GridPoint&, std::uint64_t seed, const Control&)> draw;
};

const Experiment& tensor_experiment();
const Experiment& mixture_experiment();

inline const Experiment& experiment_for(SweepModel model) {
  return model == SweepModel::tensor ? tensor_experiment() : mixture_experiment();
}

template <std::size_t Size>
std::vector<std::string_view> as_words(const std::array<std::string_view, Size>& names) {
  return {names.begin(), names.end()};
}

}  // namespace planted

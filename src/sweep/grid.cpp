#include "sweep/grid.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/require.hpp"
#include "planted/documents.hpp"
#include "sweep/digest.hpp"

namespace planted {
namespace {

constexpr double most_trials = 1e7;
constexpr double most_cells = 1e6;

void check_names(const SweepOptions& options, const Experiment& experiment) {
  for (const auto& [name, list] : options.grid) {
    const auto is_it = [&](const SweepAxis& axis) { return axis.parameter.name == name; };
    require(std::ranges::any_of(experiment.axes, is_it), "a {} sweep has no parameter {}",
            name_of(options.model), name);
  }
}

/// Settings that then prove equal are kept once.
std::vector<std::vector<std::string>> completed(const Experiment& experiment,
                                                std::vector<std::vector<std::string>> settings) {
  for (std::vector<std::string>& values : settings)
    experiment.complete({experiment.axes, values}, values);
  std::set<std::vector<std::string>> seen;
  std::erase_if(settings, [&](const auto& values) { return !seen.insert(values).second; });
  return settings;
}

}  // namespace

SweepGrid::SweepGrid(SweepOptions& options)
    : experiment_(&experiment_for(options.model)), repeats_(options.trials), seed_(options.seed) {
  require(repeats_ >= 1, "trials is {}; it must be at least 1", repeats_);
  check_names(options, *experiment_);
  for (const SweepAxis& axis : experiment_->axes) {
    const SweepParameter& parameter = axis.parameter;
    const auto takes_it = [&](const std::vector<std::string>& values) {
      return axis.methods.empty() || std::ranges::count(axis.methods, values[0]) > 0;
    };
    Combinations& combinations = parameter.of_method ? methods_ : settings_;
    const bool given = options.grid.contains(parameter.name);
    const bool taken = std::ranges::any_of(combinations, takes_it);
    require(given || !parameter.required, "a sweep needs values for {}", parameter.name);
    require(taken || !given, "{} belongs to {}, which is not among the methods", parameter.name,
            fmt::join(axis.methods, " or "));
    if (taken && !parameter.fallback.empty())
      options.grid.emplace(parameter.name, parameter.fallback);

    const std::vector<std::string> none{""};
    const auto list = options.grid.find(parameter.name);
    const std::vector<std::string> values =
        list == options.grid.end() ? none : expand_values(axis, list->second);
    Combinations longer;
    for (const std::vector<std::string>& start : combinations) {
      for (const std::string& value : takes_it(start) ? values : none)
        longer.emplace_back(start).push_back(value);
      require(longer.size() <= most_cells, "the grid has more than {:.0f} points", most_cells);
    }
    combinations = std::move(longer);
  }
  if (experiment_->complete) settings_ = completed(*experiment_, std::move(settings_));
  const double total = static_cast<double>(cells()) * static_cast<double>(repeats_);
  require(total <= most_trials, "the sweep has {:.3g} trials; at most {:.0f} fit in one", total,
          most_trials);
}

std::vector<std::string> SweepGrid::values(Index trial) const {
  std::vector<std::string> values = settings_[trial % cells() / methods()];
  const std::vector<std::string>& method = methods_[trial % methods()];
  values.insert(values.end(), method.begin(), method.end());
  return values;
}

std::uint64_t SweepGrid::seed(Index trial) const {
  // In 31 bits, it passes through R and spreadsheets unchanged.
  constexpr unsigned dropped_bits = 33;
  const std::string name = fmt::format("{},{},{}", seed_, trial / cells(),
                                       fmt::join(settings_[trial % cells() / methods()], ","));
  return digest(name) >> dropped_bits;
}

std::string SweepGrid::key(Index trial) const {
  return fmt::format("{},{},{}", fmt::join(values(trial), ","), trial / cells(), seed(trial));
}

std::vector<std::string> SweepGrid::columns() const {
  std::vector<std::string> columns(experiment_->axes.size());
  std::ranges::transform(experiment_->axes, columns.begin(),
                         [](const SweepAxis& axis) { return axis.parameter.name; });
  columns.insert(columns.end(), {"trial", "seed"});
  columns.insert(columns.end(), experiment_->outcomes.begin(), experiment_->outcomes.end());
  columns.emplace_back("status");
  return columns;
}

std::vector<SweepParameter> sweep_parameters(SweepModel model) {
  const std::vector<SweepAxis>& axes = experiment_for(model).axes;
  std::vector<SweepParameter> parameters(axes.size());
  std::ranges::transform(axes, parameters.begin(), &SweepAxis::parameter);
  return parameters;
}

}  // namespace planted

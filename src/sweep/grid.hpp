#pragma once

#include "sweep/experiment.hpp"

namespace planted {

/// Every trial of a sweep, numbered. An instance is one draw of the data, and its trials are the
/// methods' runs on it. The first instance of every setting comes before the second of any, so that
/// a sweep that is cut short covers the whole grid.
class SweepGrid {
 public:
  /// Adds the fallbacks to the options' grid. Throws InputError.
  explicit SweepGrid(SweepOptions& options);

  [[nodiscard]] const Experiment& experiment() const { return *experiment_; }
  [[nodiscard]] Index methods() const { return std::ssize(methods_); }
  [[nodiscard]] Index cells() const { return std::ssize(settings_) * methods(); }
  [[nodiscard]] Index trials() const { return cells() * repeats_; }

  /// The parameters' values. A trial below cells() stands for its cell.
  [[nodiscard]] std::vector<std::string> values(Index trial) const;
  /// Depends on nothing but the sweep's seed, the data's parameters and the instance's number.
  [[nodiscard]] std::uint64_t seed(Index trial) const;
  /// The start of its row, which no other trial has.
  [[nodiscard]] std::string key(Index trial) const;

  /// The names of a row's columns: the key's, the outcomes and the status.
  [[nodiscard]] std::vector<std::string> columns() const;

 private:
  using Combinations = std::vector<std::vector<std::string>>;

  const Experiment* experiment_;
  Index repeats_;
  std::uint64_t seed_;
  Combinations settings_ = {{}};
  Combinations methods_ = {{}};
};

}  // namespace planted

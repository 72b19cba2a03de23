#pragma once

#include <nanobind/nanobind.h>

#include <any>
#include <functional>
#include <memory>
#include <string>

#include "job.hpp"
#include "planted/cluster_documents.hpp"

namespace planted::python {

/// What the user calls things, as text. It is made only when a document is.
struct Labelling {
  std::vector<ModeNames> modes;
  std::vector<Index> positions;
  std::vector<std::string> clusters;

  explicit Labelling(nb::handle labelling);
  /// That of a table's columns.
  [[nodiscard]] Naming naming() const;
};

/// A result, whose document is written when Python first needs it.
struct Report {
  std::function<std::string(const Labelling&)> write;
  std::any value = {};  ///< A shared pointer to what a later call takes from the result.

  template <class Value>
  [[nodiscard]] const Value& get() const {
    return *std::any_cast<const std::shared_ptr<const Value>&>(value);
  }
};

template <class Value>
std::shared_ptr<const Value> shared(Value value) {
  return std::make_shared<const Value>(std::move(value));
}

/// A pointer to a part, which keeps the whole alive.
template <class Whole, class Part>
std::shared_ptr<const Part> part_of(const std::shared_ptr<const Whole>& whole, const Part& part) {
  return {whole, &part};
}

/// The report of a result that needs no names.
template <class Result>
Report plain_report(const std::shared_ptr<const Result>& result) {
  return {[result](const Labelling&) { return to_json(*result); }, result};
}

/// What a function of the module returns, and adds its arrays to.
nb::dict answer(Report report, Job* job = nullptr);

/// Seconds that the work takes.
double timed(const std::function<void()>& work);

}  // namespace planted::python

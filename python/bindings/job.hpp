#pragma once

#include <csignal>
#include <optional>
#include <thread>

#include "keywords.hpp"
#include "planted/control.hpp"

namespace planted::python {

/// One call into the library. While it lives, progress shows and Ctrl-C cancels.
class Job {
 public:
  /// Reads whichever of threads, time_limit and progress the call has.
  Job(const Keywords& keywords, Control& control);
  Job(const Job&) = delete;
  Job(Job&&) = delete;
  Job& operator=(const Job&) = delete;
  Job& operator=(Job&&) = delete;
  ~Job();

  /// Other Python threads run meanwhile.
  template <class Work>
  auto run(const Work& work) {
    const nb::gil_scoped_release released;
    return work();
  }

  /// The exception that cancelled the job, or None.
  [[nodiscard]] nb::object interruption();

 private:
  bool report(const Progress& progress);
  void draw(const std::string& line);

  nb::object callback_;
  nb::object stop_;  ///< An event, if the main thread waits for this one.
  std::optional<bool> draws_;
  std::size_t drawn_ = 0;
  double next_visit_;
  nb::object error_ = nb::none();
  std::thread::id caller_ = std::this_thread::get_id();
  bool hears_ = false;
};

/// The call's `threads`, or else the share of the cores that joblib and others give a worker.
int threads_of(const Keywords& keywords);

}  // namespace planted::python

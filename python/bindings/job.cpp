#include "job.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "bindings.hpp"

namespace planted::python {
namespace {

/// Taking the interpreter's lock can cost a thread 5 ms.
constexpr double seconds_between_visits = 0.1;

/// Python acts on a signal in its main thread alone, which may be waiting for the others. So a
/// handler in front of Python's lets any thread know.
struct Interrupts {
  struct sigaction python = {};
  std::atomic<bool> heard = false;
};

Interrupts& interrupts() {
  static constinit Interrupts state;
  return state;
}

extern "C" void on_python_interrupt(int signal) {
  interrupts().heard = true;
  interrupts().python.sa_handler(signal);
}

bool start_hearing() {
  struct sigaction action = {};
  if (gettid() != getpid() || sigaction(SIGINT, nullptr, &action) != 0) return false;
  const auto handler = action.sa_handler;
  if (handler == SIG_DFL || handler == SIG_IGN || handler == on_python_interrupt ||
      (action.sa_flags & SA_SIGINFO) != 0) {
    return false;
  }
  interrupts().python = action;
  interrupts().heard = false;
  action.sa_handler = on_python_interrupt;
  return sigaction(SIGINT, &action, nullptr) == 0;
}

nb::object error_stream() { return nb::module_::import_("sys").attr("stderr"); }

bool has_reader() {
  const nb::object stream = error_stream();
  // A notebook's stream knows the cell that it writes to.
  return nb::hasattr(stream, "parent_header") ||
         (nb::hasattr(stream, "isatty") && nb::bool_(stream.attr("isatty")()));
}

/// Unlike Progress, it may outlive the report.
struct ProgressCopy {
  std::string stage;
  double seconds;
  double fraction;
  std::optional<double> seconds_left;
};

}  // namespace

int threads_of(const Keywords& keywords) {
  int threads = 0;
  if (const char* share = secure_getenv("OMP_NUM_THREADS"))
    threads = static_cast<int>(std::clamp(std::strtol(share, nullptr, 10), 0L, 1L << 20));
  keywords.read("threads", threads);
  return threads;
}

Job::Job(const Keywords& keywords, Control& control) : next_visit_(seconds_between_visits) {
  control.threads = threads_of(keywords);
  if (keywords.has("time_limit")) keywords.read("time_limit", control.time_limit);
  if (const nb::handle progress = keywords["progress"].value;
      PyCallable_Check(progress.ptr()) != 0) {
    callback_ = nb::borrow(progress);
    draws_ = false;
  } else {
    keywords.read("progress", draws_);
  }
  if (keywords.has("stop")) stop_ = nb::borrow(keywords["stop"].value);
  control.on_progress = [this](const Progress& progress) { return report(progress); };
  hears_ = start_hearing();
}

Job::~Job() {
  if (hears_) sigaction(SIGINT, &interrupts().python, nullptr);
}

nb::object Job::interruption() {
  if (error_.is_none() && hears_ && interrupts().heard) {
    // The program's own handler may not raise, but the job has stopped all the same.
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
    error_ = nb::borrow(nb::python_error().value());
  }
  if (drawn_ > 0) draw("");
  return error_;
}

bool Job::report(const Progress& progress) {
  if (hears_ && interrupts().heard) return false;
  if (!callback_.is_valid() && progress.seconds < next_visit_) return true;
  next_visit_ = progress.seconds + seconds_between_visits;
  const nb::gil_scoped_acquire acquired;
  try {
    if (std::this_thread::get_id() != caller_) {
      next_visit_ = progress.seconds;
    } else if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
    if (stop_.is_valid() && nb::bool_(stop_.attr("is_set")())) return false;
    if (callback_.is_valid()) {
      const auto& [stage, seconds, fraction, left] = progress;
      return !callback_(ProgressCopy{std::string(stage), seconds, fraction, left})
                  .is(nb::bool_(false));
    }
    if (progress.seconds < seconds_before_progress) return true;
    if (!draws_) draws_ = has_reader();
    if (*draws_) draw(describe_progress(progress));
    return true;
  } catch (const nb::python_error& error) {
    error_ = nb::borrow(error.value());
    return false;
  }
}

// Notebooks know a carriage return, but no code that clears the line.
void Job::draw(const std::string& line) {
  const nb::object stream = error_stream();
  stream.attr("write")(
      fmt::format("\r{:{}}{}", line, std::max(drawn_, line.size()), line.empty() ? "\r" : ""));
  stream.attr("flush")();
  drawn_ = line.size();
}

void bind_job(nb::module_& module) {
  nb::class_<ProgressCopy>(module, "Progress", "How far a job's present stage has come.")
      .def_ro("stage", &ProgressCopy::stage)
      .def_ro("seconds", &ProgressCopy::seconds, "Since the job began.")
      .def_ro("fraction", &ProgressCopy::fraction, "Of this stage, from 0 to 1.")
      .def_ro("seconds_left", &ProgressCopy::seconds_left, "In this stage, once that is known.")
      .def("__repr__", [](const ProgressCopy& now) {
        return describe_progress({now.stage, now.seconds, now.fraction, now.seconds_left});
      });
}

}  // namespace planted::python

#include "planted/sweep.hpp"

#include <atomic>
#include <cmath>
#include <mutex>

#include "core/counting.hpp"
#include "core/monitor.hpp"
#include "core/parallel.hpp"
#include "sweep/digest.hpp"
#include "sweep/row_file.hpp"
#include "sweep/sweep_summary.hpp"
#include "sweep/switchboard.hpp"

namespace planted {
namespace {

struct TrialReport {
  Index trial = 0;
  TrialOutcome outcome = {};
  std::string refusal = {};
};

/// The trials of one instance that are still to be run; none once there is no more work.
using Errand = std::vector<Index>;

/// Hands in a report, if any, and perhaps takes a new errand. Nothing if the sweep is to stop.
using Dispatch =
    std::function<std::optional<Errand>(const std::optional<TrialReport>&, bool takes)>;

/// The leader's record of what is done.
class TrialBoard {
 public:
  TrialBoard(const SweepGrid& grid, Monitor& monitor, SweepResult& result)
      : grid_(&grid),
        monitor_(&monitor),
        result_(&result),
        file_(result.settings.rows, grid),
        outcomes_(grid.trials()) {
    auto rows = file_.read();
    for (Index trial = 0; trial < grid.trials() && !rows.empty(); ++trial) {
      auto row = rows.extract(grid.key(trial));
      if (row.empty()) continue;
      outcomes_[trial] = std::move(row.mapped());
      ++result.resumed;
    }
    result.planned = grid.trials();
  }

  std::optional<Errand> dispatch(const std::optional<TrialReport>& report, bool takes) {
    const std::scoped_lock lock(mutex_);
    try {
      if (report && !failure_) record(*report);
    } catch (const InputError&) {
      failure_ = std::current_exception();
    }
    if (failure_ || monitor_->should_stop()) return {};
    Errand errand;
    while (takes && errand.empty() && next_ < grid_->trials()) {
      for (const Index end = next_ + grid_->methods(); next_ < end; ++next_) {
        if (outcomes_[next_].values.empty()) errand.push_back(next_);
      }
    }
    return errand;
  }

  void finish(const SuccessRule& succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    Index settled = result_->resumed + result_->added;
    for (const auto& [reason, trials] : refusals_) {
      result_->refusals.push_back({reason, trials});
      settled += trials;
    }
    if (settled == result_->planned && result_->resumed + result_->added == 0)
      reject("{}", refusals_.begin()->first);
    if (settled < result_->planned)
      result_->status = monitor_->cancelled() ? Status::cancelled : Status::time_limit;
    summarise(*grid_, outcomes_, succeeded, *result_);
  }

 private:
  void record(const TrialReport& report) {
    monitor_->advance(1);
    if (report.refusal.empty()) {
      outcomes_[report.trial] = file_.add(report.trial, report.outcome);
      ++result_->added;
    } else {
      ++refusals_[report.refusal];
    }
  }

  const SweepGrid* grid_;
  Monitor* monitor_;
  SweepResult* result_;
  std::mutex mutex_;
  RowFile file_;
  std::vector<TrialOutcome> outcomes_;  ///< By trial.
  std::map<std::string, Index> refusals_;
  Index next_ = 0;
  std::exception_ptr failure_;
};

/// Draws the instance, unless it is there already. Nothing if the trial was cancelled.
std::optional<TrialReport> run_trial(const SweepGrid& grid, Index trial, TrialRunner& instance,
                                     const Control& control) {
  const std::vector<std::string> values = grid.values(trial);
  const GridPoint point(grid.experiment().axes, values);
  TrialReport report;
  report.trial = trial;
  try {
    if (!instance) {
      instance =
          grid.experiment().draw(point, grid.seed(trial),
                                 {.threads = control.threads, .on_progress = control.on_progress});
    }
    if (!instance) return {};
    report.outcome = instance(point, control);
  } catch (const InputError& error) {
    report.refusal = error.what();
  }
  if (report.outcome.status == Status::cancelled) return {};
  return report;
}

void run_errands(const SweepGrid& grid, const Dispatch& dispatch, const Control& control) {
  for (auto errand = dispatch({}, true); errand && !errand->empty();) {
    TrialRunner instance;
    const Errand trials = *errand;
    for (const Index trial : trials) {
      const std::optional<TrialReport> report = run_trial(grid, trial, instance, control);
      errand = report ? dispatch(report, trial == trials.back()) : std::nullopt;
      if (!errand) return;
    }
  }
}

/// Each thread has its own instance, unless there are too few to go round.
void run_trials(const SweepGrid& grid, const SweepOptions& options, const Dispatch& dispatch,
                Monitor& monitor) {
  const Index instances = divide_up(grid.trials() / grid.methods(), team_size(options.team));
  const Index runners = std::min<Index>(thread_count(), instances);
  std::atomic<bool> failed = false;
  const Control control{.threads = static_cast<int>(thread_count() / runners),
                        .time_limit = options.trial_time_limit,
                        .on_progress = [&](const Progress& /*progress*/) {
                          return !failed && !monitor.should_stop();
                        }};
  parallel_for(runners, [&](Index /*runner*/) {
    try {
      run_errands(grid, dispatch, control);
    } catch (...) {
      failed = true;
      throw;
    }
  });
}

std::uint64_t sweep_identity(const SweepOptions& options) {
  return digest(Json{options.grid, options.trials, options.seed, options.trial_time_limit}.dump());
}

Dispatch dispatch_through(const Hotline& leader, const SweepOptions& options) {
  return [&leader, identity = sweep_identity(options)](const std::optional<TrialReport>& report,
                                                       bool takes) {
    Json question{{"sweep", identity}, {"takes", takes}};
    if (report) {
      question["report"] = {report->trial, report->outcome.status, report->outcome.values,
                            report->refusal};
    }
    const Json errand = leader.ask(question);
    return errand.is_null() ? std::nullopt : std::optional(errand.get<Errand>());
  };
}

Json answer_helper(const Dispatch& dispatch, std::uint64_t identity, const Json& question) {
  require(question.value("sweep", Json()) == identity,
          "its sweep differs from rank 0's; give every rank the same options, or use --no-mpi");
  std::optional<TrialReport> report;
  if (const Json sent = question.value("report", Json()); !sent.is_null()) {
    report = {sent[0], {sent[1], sent[2].get<std::vector<double>>()}, sent[3]};
  }
  return or_null(dispatch(report, question.at("takes")));
}

}  // namespace

std::optional<SweepResult> sweep(const SweepOptions& options) {
  Monitor monitor(options.control);
  SweepResult result{.settings = options};
  SweepOptions& settings = result.settings;
  settings.control.on_progress = {};
  require(!settings.rows.empty(), "a sweep needs a file for its rows");
  require(settings.trial_time_limit > 0, "the trial time limit is {}; it must be positive",
          settings.trial_time_limit);
  const SweepGrid grid(settings);
  if (settings.success.empty()) settings.success = grid.experiment().success;
  const SuccessRule succeeded(settings.success, grid.experiment());
  if (helps(options.team)) {
    const Hotline leader(*options.team);
    with_threads(options.control.threads,
                 [&] { run_trials(grid, settings, dispatch_through(leader, settings), monitor); });
    return {};
  }

  TrialBoard board(grid, monitor, result);
  result.read_seconds = monitor.seconds();
  monitor.begin_stage("trials", std::log(result.planned - result.resumed));
  const Dispatch dispatch = std::bind_front(&TrialBoard::dispatch, &board);
  with_threads(options.control.threads, [&] {
    {
      const Switchboard switchboard(
          options.team, std::bind_front(answer_helper, dispatch, sweep_identity(settings)));
      run_trials(grid, settings, dispatch, monitor);
    }
    board.finish(succeeded);
  });
  result.seconds = monitor.seconds() - result.read_seconds;
  return result;
}

}  // namespace planted

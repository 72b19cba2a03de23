#include <condition_variable>
#include <mutex>

#include "core/parallel.hpp"
#include "planted/coordinate_files.hpp"
#include "recover/conducted.hpp"
#include "sweep/checkpoint.hpp"
#include "sweep/switchboard.hpp"

// Every rank runs the whole recovery. They meet in each exact search, where the leader holds the
// pool of pieces, and they leave it with the leader's maximiser.
namespace planted {
namespace {

class SearchLeader final : public Conductor {
 public:
  SearchLeader(Json identity, const SharingOptions& sharing)
      : identity_(std::move(identity)), sharing_(&sharing) {}

  bool conduct(const SearchJob& job) override {
    open(job);
    try {
      const std::jthread saver = keep_saving();
      if (!pool_->trade({}, false).over) job.work(std::bind_front(&PiecePool::trade, &*pool_));
    } catch (...) {
      close();
      throw;
    }
    const bool complete = close();
    save(false);
    return complete;
  }

  [[nodiscard]] bool resumes() const override { return sharing_->checkpoint.has_value(); }

  /// To a helper's trade.
  Json reply(const Json& question) {
    const std::scoped_lock lock(mutex_);
    const Index number = question.at("search");
    if (number >= begun_) return {{"state", dismissed_ ? "dismissed" : "early"}};
    if (question.contains("identity")) {
      const auto difference = first_difference(question["identity"], searches_[number].identity);
      require(!difference,
              "its search differs from rank 0's in the {}; give every rank the same array and "
              "options, or use --no-mpi",
              difference.value_or(""));
    }
    if (number + 1 < begun_ || incumbent_ == nullptr) {
      return {{"state", dismissed_ ? "dismissed" : "over"},
              {"best", signs_json(searches_[number].best)}};
    }
    // Before the receipt, whose pruning rests on it.
    incumbent_->offer(signs_from(question.at("best")));
    std::optional<Receipt> receipt;
    if (question.contains("ticket"))
      receipt = {question["ticket"], pieces_from(question.at("rest")), question.at("covered")};
    const Deal deal = pool_->trade(receipt, question.at("borrows"));
    Json answer{{"state", deal.over ? "over" : "open"},
                {"best", signs_json(incumbent_->best().modes)},
                {"seconds", deal.seconds}};
    if (deal.lease)
      answer.update({{"ticket", deal.lease->ticket}, {"piece", pieces_json({deal.lease->piece})}});
    return answer;
  }

  void dismiss() {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }

 private:
  void open(const SearchJob& job) {
    const Json identity = search_identity(identity_, job);
    const std::scoped_lock lock(mutex_);
    if (begun_ == 0 && resumes() && std::filesystem::exists(*sharing_->checkpoint))
      searches_ = read_checkpoint(*sharing_->checkpoint);
    if (begun_ < std::ssize(searches_)) {
      take_up(searches_[begun_], identity, job);
    } else {
      searches_.push_back({.identity = identity});
    }
    pool_.emplace(searches_[begun_++].backlog, thread_count() * team_size(sharing_->team));
    incumbent_ = job.incumbent;
  }

  void take_up(const SearchRecord& saved, const Json& identity, const SearchJob& job) const {
    const std::string name = sharing_->checkpoint->string();
    const auto difference = first_difference(identity, saved.identity);
    require(!difference,
            "this search differs in the {1} from the one in {0}; give its options to resume it, or "
            "a new file to start afresh",
            name, difference.value_or(""));
    require(is_candidate(saved.best, job),
            "{} is damaged: its best candidate is none of this search's", name);
    job.incumbent->offer(saved.best);
  }

  /// The pieces come first: the incumbent is then at least as good as any that pruned the others.
  void record_progress() {
    if (incumbent_ == nullptr) return;
    searches_[begun_ - 1].backlog = pool_->backlog();
    searches_[begun_ - 1].best = incumbent_->best().modes;
  }

  /// True if nothing was left to do.
  bool close() {
    const std::scoped_lock lock(mutex_);
    record_progress();
    incumbent_ = nullptr;
    return searches_[begun_ - 1].backlog.pieces.empty();
  }

  void save(bool must_succeed) {
    if (!resumes()) return;
    std::unique_lock lock(mutex_);
    record_progress();
    const std::vector<SearchRecord> searches = searches_;
    lock.unlock();
    std::optional<std::string> failure;
    try {
      write_checkpoint(*sharing_->checkpoint, searches);
    } catch (const InputError& error) {
      if (must_succeed) throw;
      failure = error.what();
    }
    if (sharing_->on_save) sharing_->on_save(failure);
  }

  std::jthread keep_saving() {
    if (!resumes() || pool_->trade({}, false).over) return {};
    save(begun_ == 1);
    return std::jthread([this](const std::stop_token& stop) {
      const std::chrono::duration<double> pause(sharing_->checkpoint_seconds);
      std::mutex unshared;
      std::unique_lock lock(unshared);
      std::condition_variable_any never;
      while (!never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) save(false);
    });
  }

  Json identity_;
  const SharingOptions* sharing_;
  std::mutex mutex_;
  std::vector<SearchRecord> searches_;
  Index begun_ = 0;
  std::optional<PiecePool> pool_;
  Incumbent* incumbent_ = nullptr;  ///< While a search is open.
  bool dismissed_ = false;
};

class SearchHelper final : public Conductor {
 public:
  SearchHelper(Json identity, Team& team) : identity_(std::move(identity)), leader_(team) {}

  bool conduct(const SearchJob& job) override {
    Json greeting = question(job, {}, false);
    greeting["identity"] = search_identity(identity_, job);
    Json answer = leader_.ask(greeting);
    for (; answer["state"] == "early"; answer = leader_.ask(greeting))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (answer["state"] == "open") {
      job.work([&](const std::optional<Receipt>& receipt, bool borrows) {
        return trade(job, receipt, borrows);
      });
      answer = leader_.ask(greeting);
    }
    // If the search is still open, this rank was cancelled, and the others carry on without it.
    if (answer["state"] != "over") throw Cancelled();
    job.incumbent->adopt(signs_from(answer["best"]));
    ++number_;
    return true;
  }

 private:
  [[nodiscard]] Json question(const SearchJob& job, const std::optional<Receipt>& receipt,
                              bool borrows) const {
    Json asked{{"search", number_},
               {"best", signs_json(job.incumbent->best().modes)},
               {"borrows", borrows}};
    if (receipt) {
      asked.update({{"ticket", receipt->ticket},
                    {"rest", pieces_json(receipt->rest)},
                    {"covered", receipt->covered}});
    }
    return asked;
  }

  [[nodiscard]] Deal trade(const SearchJob& job, const std::optional<Receipt>& receipt,
                           bool borrows) const {
    const Json answer = leader_.ask(question(job, receipt, borrows));
    if (answer["state"] != "open") return {.over = true};
    job.incumbent->offer(signs_from(answer["best"]));
    Deal deal{.seconds = answer["seconds"]};
    if (answer.contains("ticket"))
      deal.lease = {answer["ticket"], pieces_from(answer["piece"]).front()};
    return deal;
  }

  Json identity_;
  Hotline leader_;
  Index number_ = 0;
};

struct Dismissal {
  void operator()(SearchLeader* leader) const { leader->dismiss(); }
};

}  // namespace

std::optional<RecoverResult> recover_shared(const TensorView& tensor, const RecoverOptions& options,
                                            const SharingOptions& sharing) {
  constexpr double most_seconds = 1e6;
  require(options.method == Method::brute_force,
          "only brute force has a checkpoint, and shares its work");
  require(sharing.checkpoint_seconds > 0 && sharing.checkpoint_seconds <= most_seconds,
          "the time between checkpoints is {}; it must be above 0 and at most {:.0f} seconds",
          sharing.checkpoint_seconds, most_seconds);
  Json identity = recovery_identity(tensor, options);
  if (helps(sharing.team)) {
    RecoverOptions untimed = options;
    untimed.control.time_limit = Control().time_limit;
    SearchHelper helper(std::move(identity), *sharing.team);
    recover(tensor, untimed, helper);
    return {};
  }
  SearchLeader leader(std::move(identity), sharing);
  const Switchboard switchboard(sharing.team, std::bind_front(&SearchLeader::reply, &leader));
  const std::unique_ptr<SearchLeader, Dismissal> dismissal(&leader);
  return recover(tensor, options, leader);
}

std::optional<RecoverResult> recover_shared(const RecoverInput& input,
                                            const RecoverOptions& options,
                                            const SharingOptions& sharing) {
  const Tensor* dense = std::get_if<Tensor>(&input.data);
  require(dense != nullptr,
          "only brute force on a dense array has a checkpoint, and shares its work");
  return recover_shared(dense->view, options, sharing);
}

}  // namespace planted

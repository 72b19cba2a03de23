#include "support/thread_team.hpp"

#include <cstdlib>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace planted::testing {
namespace {

struct Mailbox {
  std::mutex mutex;
  std::deque<std::pair<std::string, std::promise<std::string>>> letters;
};

class ThreadTeam final : public Team {
 public:
  ThreadTeam(Mailbox& mailbox, int rank, int size) : mailbox_(&mailbox), rank_(rank), size_(size) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int neighbours() const override { return size_; }
  void abort(int /*status*/) override { std::abort(); }

  std::string ask(const std::string& question) override {
    std::unique_lock lock(mailbox_->mutex);
    auto answer =
        mailbox_->letters.emplace_back(question, std::promise<std::string>()).second.get_future();
    lock.unlock();
    return answer.get();
  }

  bool answer(const std::function<std::string(const std::string&)>& reply) override {
    const std::scoped_lock lock(mailbox_->mutex);
    if (mailbox_->letters.empty()) return false;
    mailbox_->letters.front().second.set_value(reply(mailbox_->letters.front().first));
    mailbox_->letters.pop_front();
    return true;
  }

 private:
  Mailbox* mailbox_;
  int rank_;
  int size_;
};

}  // namespace

void in_thread_team(int size, const std::function<void(Team&)>& job) {
  Mailbox mailbox;
  std::vector<std::jthread> ranks(size);
  for (int rank = 0; rank < size; ++rank) {
    ranks[rank] = std::jthread([&, rank] {
      ThreadTeam team(mailbox, rank, size);
      job(team);
    });
  }
}

}  // namespace planted::testing

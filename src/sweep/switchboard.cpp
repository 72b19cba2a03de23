#include "sweep/switchboard.hpp"

#include <algorithm>
#include <chrono>

#include "io/module_symbol.hpp"

namespace planted {
namespace {

/// Binary, because text has no NaN.
std::string packed(const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  return bytes;
}

void answer_all(Team& team, const std::function<Json(const Json&)>& reply) {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  int connected = team.size() - 1;
  const auto respond = [&](const std::string& question) -> std::string {
    if (question.empty()) {
      --connected;
      return {};
    }
    try {
      return packed(reply(Json::from_cbor(question)));
    } catch (const std::exception& error) {
      return packed({{"error", error.what()}});
    }
  };
  // MPI would spin while it waits. These pauses keep a helper for a small share of its last task.
  auto last = Clock::now();
  while (connected > 0) {
    if (team.answer(respond)) {
      last = Clock::now();
    } else {
      std::this_thread::sleep_for(
          std::clamp<Clock::duration>((Clock::now() - last) / 16, 200us, 2ms));
    }
  }
}

}  // namespace

Switchboard::Switchboard(Team* team, std::function<Json(const Json&)> reply) {
  if (team_size(team) > 1) answering_ = std::jthread(answer_all, std::ref(*team), std::move(reply));
}

Json Hotline::ask(const Json& question) const {
  Json answer = Json::from_cbor(team_->ask(packed(question)));
  if (answer.contains("error")) reject("{}", answer["error"].get<std::string>());
  return answer;
}

std::unique_ptr<Team> join_mpi() {
  // Open MPI's own plug-ins look its symbols up globally.
  void* const join = module_symbol("libplanted_mpi.so", "planted_join_mpi", RTLD_GLOBAL,
                                   "planted was built without MPI, or cannot find it");
  return std::unique_ptr<Team>(reinterpret_cast<Team* (*)()>(join)());
}

}  // namespace planted

#include <mpi.h>

#include <mutex>

#include "planted/error.hpp"
#include "planted/team.hpp"

// MPI's default handler ends the job on any error, so no call's status is read.
namespace planted {
namespace {

constexpr int leader = 0;
constexpr int tag = 0;

void send_text(const std::string& text, int rank) {
  MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, rank, tag, MPI_COMM_WORLD);
}

std::string receive_text(const MPI_Status& probed) {
  int size = 0;
  MPI_Get_count(&probed, MPI_CHAR, &size);
  std::string text(size, '\0');
  MPI_Recv(text.data(), size, MPI_CHAR, probed.MPI_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return text;
}

class MpiTeam final : public Team {
 public:
  MpiTeam() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
    if (granted < MPI_THREAD_SERIALIZED) throw InputError("this MPI does not allow threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &neighbours_);
    MPI_Comm_free(&machine);
  }
  MpiTeam(const MpiTeam&) = delete;
  MpiTeam(MpiTeam&&) = delete;
  MpiTeam& operator=(const MpiTeam&) = delete;
  MpiTeam& operator=(MpiTeam&&) = delete;
  ~MpiTeam() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int neighbours() const override { return neighbours_; }

  std::string ask(const std::string& question) override {
    const std::scoped_lock lock(asking_);
    send_text(question, leader);
    MPI_Status probed;
    MPI_Probe(leader, tag, MPI_COMM_WORLD, &probed);
    return receive_text(probed);
  }

  bool answer(const std::function<std::string(const std::string&)>& reply) override {
    int waiting = 0;
    MPI_Status probed;
    // Open MPI looks at the network only after a probe has failed.
    for (int attempt = 0; attempt < 2 && waiting == 0; ++attempt) {
      MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &waiting, &probed);
    }
    if (waiting != 0) send_text(reply(receive_text(probed)), probed.MPI_SOURCE);
    return waiting != 0;
  }

  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  int rank_ = 0;
  int size_ = 1;
  int neighbours_ = 1;
  std::mutex asking_;
};

}  // namespace
}  // namespace planted

extern "C" planted::Team* planted_join_mpi() { return new planted::MpiTeam(); }

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

class Mpi : public Shell {
 protected:
  static std::string mpirun(int ranks, std::string_view command) {
    return fmt::format(
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl "
        "self,vader -n {} {}",
        ranks, command);
  }

  /// Kills every rank once the condition holds.
  void kill_when(const std::string& command, std::string_view condition) const {
    const Ran ran = shell(fmt::format(
        "{} & while kill -0 $! && ! {}; do sleep 0.01; done; pkill -9 -P $! && ! wait $!", command,
        condition));
    ASSERT_EQ(ran.status, 0) << ran.error;
  }

  /// Of a run that must succeed, and print one document.
  [[nodiscard]] nlohmann::json document(const std::string& command) const {
    const Ran ran = shell(command);
    EXPECT_EQ(ran.status, 0) << ran.error;
    nlohmann::json parsed = nlohmann::json::parse(ran.out);
    parsed.erase("seconds");
    return parsed;
  }

  [[nodiscard]] std::string untimed_rows() const {
    return shell("sed -E 's/,[^,]*,done$//' rows.csv | sort && rm rows.csv").out;
  }
};

TEST_F(Mpi, BruteForceGivesTheSingleResultEvenAfterAKill) {
  const std::string search =
      "planted recover a.npy --k 6 --method brute-force --t 5 --components 2 --threads 1 --json";
  const auto expected = document("planted simulate tensor --n 80 --k 6 -o a.npy -q && " + search);
  for (const int ranks : {1, 2, 3}) EXPECT_EQ(document(mpirun(ranks, search)), expected) << ranks;

  const std::string saved = search + " --checkpoint state.json --checkpoint-every 0.02";
  for (const int ranks : {1, 2, 3}) {
    kill_when(mpirun(ranks, saved), "grep -qs '\"covered\":[1-9]' state.json");
    EXPECT_FALSE(nlohmann::json::parse(file("state.json"))["searches"].back()["pieces"].empty());
    EXPECT_EQ(document(mpirun(1 + (ranks % 3), saved) + " && rm state.json"), expected) << ranks;
  }
}

TEST_F(Mpi, SweepGivesTheSingleRowsEvenAfterAKill) {
  const std::string sweep =
      "planted sweep tensor --n 40 --k 5 --strength 10,20 --method brute-force --t 1,3 --trials "
      "150 --threads 1 -o rows.csv --json";
  EXPECT_EQ(document(sweep)["trials"]["added"], 600);
  const std::string expected = untimed_rows();
  for (const int ranks : {1, 2, 3}) {
    EXPECT_EQ(document(mpirun(ranks, sweep))["trials"]["added"], 600);
    EXPECT_EQ(untimed_rows(), expected) << ranks;

    kill_when(mpirun(ranks, sweep), "grep -qs ',5,[0-9]*,.*done' rows.csv");
    const auto trials = document(mpirun(1 + (ranks % 3), sweep))["trials"];
    EXPECT_GT(trials["resumed"], 0);
    EXPECT_GT(trials["added"], 0);
    EXPECT_EQ(untimed_rows(), expected) << ranks;
  }
}

TEST_F(Mpi, AnErrorEndsEveryRankWithOneMessage) {
  const Ran ran = shell(mpirun(3, "planted recover absent.npy --k 2 --method brute-force"));
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.error, HasSubstr("planted: cannot read absent.npy"));
  EXPECT_THAT(ran.error, Not(HasSubstr("planted: rank")));
}

TEST_F(Mpi, OnlyARankAmongOthersLoadsIt) {
  const std::string sweep =
      "env LD_DEBUG=files planted sweep tensor --n 8 --k 2 --strength 9 --trials 1 -o rows.csv";
  EXPECT_THAT(shell(mpirun(2, sweep)).error, HasSubstr("libmpi"));
  EXPECT_THAT(shell(sweep).error, Not(HasSubstr("libmpi")));
}

}  // namespace
}  // namespace planted::testing

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "planted/team.hpp"
#include "recover/conducted.hpp"
#include "support/arrays.hpp"
#include "support/scratch.hpp"
#include "support/thread_team.hpp"
#include "sweep/checkpoint.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

struct LongSearch {
  Shape shape;
  std::vector<Index> t;

  /// Noise, in which little can be pruned.
  [[nodiscard]] Tensor array(std::uint64_t seed = 1) const {
    return simulate_tensor({.shape = shape, .k = t, .seed = seed}).tensor;
  }
  [[nodiscard]] RecoverOptions options(int components = 2) const {
    return {.k = t,
            .method = Method::brute_force,
            .components = components,
            .t = t,
            .control = {.threads = 1}};
  }
};

std::vector<LongSearch> long_searches() {
  return {{Shape(3, 32), {5}}, {Shape(2, 60), {5}}, {{12, 11, 30}, {2, 3, 2}}, {{28, 50}, {4, 5}}};
}

void expect_same_components(const RecoverResult& found, const RecoverResult& expected) {
  ASSERT_EQ(found.components.size(), expected.components.size());
  for (std::size_t at = 0; at < found.components.size(); ++at) {
    EXPECT_TRUE(found.components[at].search.value().exact);
    EXPECT_EQ(found.components[at].search.value().modes,
              expected.components[at].search.value().modes);
    EXPECT_EQ(found.components[at].modes, expected.components[at].modes);
  }
}

/// Lends for a fixed time, as if to so many workers.
class Lender final : public Conductor {
 public:
  explicit Lender(double seconds, Index workers = 1) : seconds_(seconds), workers_(workers) {}

  bool conduct(const SearchJob& job) override {
    PiecePool pool({}, workers_);
    job.work([&](const std::optional<Receipt>& receipt, bool borrows) {
      Deal deal = pool.trade(receipt, borrows);
      deal.seconds = seconds_;
      loans += deal.lease ? 1 : 0;
      return deal;
    });
    backlog = pool.backlog();
    return backlog.pieces.empty();
  }

  Index loans = 0;
  Backlog backlog;

 private:
  double seconds_;
  Index workers_;
};

TEST(SharedSearch, PiecesCoverEveryCandidateOnce) {
  for (const LongSearch& search : long_searches()) {
    const Tensor array = search.array();
    Lender whole(1e9);
    const RecoverResult expected = recover(array.view, search.options(1), whole);
    ASSERT_EQ(whole.loans, 1);
    for (const Index workers : {1, 50}) {
      Lender brief(0, workers);
      expect_same_components(recover(array.view, search.options(1), brief), expected);
      EXPECT_GT(brief.loans, 5);
      EXPECT_NEAR(std::log10(brief.backlog.covered),
                  expected.components[0].search.value().log10_candidates, 1e-12);
    }
  }
}

TEST(SharedSearch, TeamsOfAnySizeAgreeWithOneProcess) {
  for (const LongSearch& search : long_searches()) {
    const Tensor array = search.array();
    const RecoverResult expected = recover(array.view, search.options());
    for (const int size : {2, 5}) {
      in_thread_team(size, [&](Team& team) {
        const auto result = recover_shared(array.view, search.options(), {.team = &team});
        ASSERT_EQ(result.has_value(), team.rank() == 0);
        if (result) expect_same_components(*result, expected);
      });
    }
  }
}

TEST(SharedSearch, ARankThatDropsOutLosesNothing) {
  const LongSearch search{Shape(3, 48), {5}};
  const Tensor array = search.array();
  const RecoverResult expected = recover(array.view, search.options(1));
  in_thread_team(3, [&](Team& team) {
    RecoverOptions options = search.options(1);
    if (team.rank() == 1) {
      options.control.on_progress = [](const Progress& now) {
        return now.stage != exact_search_stage;
      };
    }
    if (const auto result = recover_shared(array.view, options, {.team = &team}))
      expect_same_components(*result, expected);
  });
}

TEST(SharedSearch, ARankWithOtherDataIsRefused) {
  const LongSearch search = long_searches()[0];
  in_thread_team(2, [&](Team& team) {
    const auto run = [&] {
      return recover_shared(search.array(1 + team.rank()).view, search.options(), {.team = &team});
    };
    if (team.rank() == 1) {
      EXPECT_THAT(rejection(run), HasSubstr("differs from rank 0's in the array"));
    } else {
      expect_same_components(run().value(), recover(search.array().view, search.options()));
    }
  });
}

TEST(Checkpoint, ShortSittingsAddUpToTheExactSearch) {
  for (const LongSearch& search : long_searches()) {
    const Scratch scratch;
    const Tensor array = search.array();
    RecoverOptions options = search.options();
    options.control.time_limit = 1e-4;
    std::optional<RecoverResult> result;
    int sittings = 0;
    for (; !result || result->status != Status::done; ++sittings) {
      in_thread_team(1 + (sittings % 3), [&](Team& team) {
        auto own = recover_shared(array.view, options, {&team, scratch.path("state.json")});
        if (own) result = std::move(own);
      });
      options.control.time_limit *= 1.3;
    }
    EXPECT_GT(sittings, 1);
    expect_same_components(*result, recover(array.view, search.options()));
    for (const SearchRecord& saved : read_checkpoint(scratch.path("state.json")))
      EXPECT_TRUE(saved.backlog.pieces.empty());
  }
}

// The count of candidates comes out right only if the saved pieces keep their meaning.
TEST(Checkpoint, Version1Resumes) {
  for (const auto& [name, t] :
       {std::pair{"symmetric", std::vector<Index>{5}}, {"general", {1, 3, 5}}}) {
    const Scratch scratch;
    const auto path =
        scratch.write("state.json", contents(fixture(fmt::format("checkpoint_{}_v1.json", name))));
    Array array = Array::zeros(Shape(3, 44));
    for (Index cell = 0; cell < std::ssize(array.entries); ++cell)
      array.entries[cell] = static_cast<double>((cell * cell * cell % 10007) - 5003);
    const RecoverOptions options{
        .k = t, .method = Method::brute_force, .components = 1, .t = t, .split = false};
    const SearchRecord before = read_checkpoint(path).at(0);
    const RecoverResult resumed =
        recover_shared(array.view(), options, {.checkpoint = path}).value();
    expect_same_components(resumed, recover(array.view(), options));
    const SearchRecord after = read_checkpoint(path).at(0);
    EXPECT_FALSE(before.backlog.pieces.empty());
    EXPECT_GT(before.backlog.covered, 0);
    EXPECT_NEAR(std::log10(after.backlog.covered),
                resumed.components[0].search.value().log10_candidates, 1e-12);
  }
}

TEST(Checkpoint, OtherFilesAreRefusedAndKept) {
  const Scratch scratch;
  const LongSearch search{Shape(3, 12), {3}};
  const auto path = scratch.path("state.json");
  (void)recover_shared(search.array().view, search.options(), {.checkpoint = path});
  const auto refusal = [&](const Tensor& array, const RecoverOptions& options) {
    const std::string before = contents(path);
    std::string message =
        rejection([&] { (void)recover_shared(array.view, options, {.checkpoint = path}); });
    EXPECT_EQ(contents(path), before);
    return message;
  };
  EXPECT_THAT(refusal(search.array(2), search.options()), HasSubstr("differs in the array"));
  RecoverOptions options = search.options();
  options.t = {2};
  EXPECT_THAT(refusal(search.array(), options), HasSubstr("differs in the t"));
  options = search.options();
  options.seed = 1;
  EXPECT_THAT(refusal(search.array(), options), HasSubstr("differs in the seed"));
  EXPECT_THAT(refusal(search.array(), {.k = {3}}), HasSubstr("only brute force"));

  std::vector<SearchRecord> searches = read_checkpoint(path);
  searches[0].best[0].support.back() = 12;
  write_checkpoint(path, searches);
  EXPECT_THAT(refusal(search.array(), search.options()), HasSubstr("damaged"));
  (void)scratch.write("state.json", "my notes\n");
  EXPECT_THAT(refusal(search.array(), search.options()), HasSubstr("is not a checkpoint"));
}

}  // namespace
}  // namespace planted::testing

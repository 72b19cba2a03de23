#include "support/problems.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "planted/sos_documents.hpp"
#include "support/scratch.hpp"

namespace planted::testing {

std::filesystem::path example(std::string_view name) {
  return std::filesystem::path(PLANTED_EXAMPLES) / name;
}

SosResult solve(std::string_view text, const SosOptions& options) {
  const Problem problem = parse_problem(text);
  SosResult result = sos(problem, options);
  const bool proven =
      result.outcome == Outcome::proven_bound || result.outcome == Outcome::proven_infeasible;
  EXPECT_EQ(result.certificate.has_value(), proven);
  EXPECT_EQ(result.bound.has_value(), result.outcome == Outcome::proven_bound);
  if (result.certificate) {
    const Scratch scratch;
    const Verdict verdict = verify(
        read_certificate(scratch.write("proof.json", to_json(*result.certificate))), problem);
    EXPECT_TRUE(verdict.accepted) << verdict.reason;
    EXPECT_LE(verdict.degree, result.settings.degree);
  }
  return result;
}

SosResult solve_example(std::string_view name, int degree) {
  return solve(contents(example(fmt::format("{}.txt", name))), {.degree = degree});
}

std::string numbered_names(int count) {
  std::string names;
  for (int at = 0; at < count; ++at) names += fmt::format(" x{}", at);
  return names + '\n';
}

}  // namespace planted::testing

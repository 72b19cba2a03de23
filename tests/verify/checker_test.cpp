#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "planted/sos_documents.hpp"
#include "support/arrays.hpp"
#include "support/problems.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

std::string reason(const SosCertificate& certificate) {
  const Verdict verdict = verify(certificate, certificate.problem);
  EXPECT_EQ(verdict.accepted, verdict.reason.empty());
  return verdict.reason;
}

/// By hand: x + 1 = (x + 1)^2 / 2 + (1 - x^2) / 2.
SosCertificate by_hand() {
  const Polynomial x = Polynomial::variable(0);
  return {.problem = parse_problem("variables x\nminimize x subject to x^2 <= 1"),
          .bound = Rational("-1"),
          .squares = {{.basis = {{1}, {x}}, .scale = Rational("1/2"), .factor = {{1}, {1}}},
                      {.constraints = {0}, .basis = {{1}}, .dominant = {{0, 0, Rational("1/2")}}}}};
}

TEST(Checker, AcceptsAProofByHand) {
  const SosCertificate certificate = by_hand();
  EXPECT_EQ(reason(certificate), "");
  EXPECT_EQ(verify(certificate, certificate.problem).degree, 2);
  EXPECT_EQ(readable_proof(certificate), "x + 1\n  = 1/2*(x + 1)^2\n  + 1/2*(-x^2 + 1)\n");
}

TEST(Checker, RejectsEveryChangedNumber) {
  for (const char* name : {"problems/camel", "problems/motzkin_form", "problems/matrix_inequality",
                           "problems/least_norm"}) {
    SosCertificate certificate = solve_example(name).certificate.value();
    const auto expect_rejection = [&](auto& number, auto changed) {
      std::swap(number, changed);
      EXPECT_NE(reason(certificate), "") << name;
      std::swap(number, changed);
    };
    const auto nudged = [](const Rational& number, int direction) {
      return Rational(to_text(Polynomial(number) + direction * Polynomial(Rational("1e-60")), {}));
    };
    for (const int direction : {-1, 1})
      expect_rejection(*certificate.bound, nudged(*certificate.bound, direction));
    for (Squares& squares : certificate.squares) {
      for (auto& row : squares.factor) expect_rejection(row.back(), row.back() + 1);
      for (GramEntry& entry : squares.dominant)
        expect_rejection(entry.value, nudged(entry.value, 1));
    }
    for (Multiple& multiple : certificate.multiples)
      expect_rejection(multiple.multiplier, multiple.multiplier * 2);
    EXPECT_EQ(reason(certificate), "");
  }
}

TEST(Checker, RejectsAnotherProblemButNotAnotherLayout) {
  const auto against = [](std::string_view text) {
    return verify(by_hand(), parse_problem(text)).reason;
  };
  EXPECT_EQ(against("# the same\nvariables x\nminimize (x + x)/2\nsubject to\n  1 >= x*x"), "");
  EXPECT_THAT(against("variables x\nminimize 2*x subject to x^2 <= 1"),
              HasSubstr("another objective"));
  EXPECT_THAT(against("variables x\nmaximize x subject to x^2 <= 1"),
              HasSubstr("another objective"));
  EXPECT_THAT(against("variables x\nminimize x subject to x^2 <= 2"),
              HasSubstr("other constraints"));
  EXPECT_THAT(against("spin x\nminimize x subject to x^2 <= 1"), HasSubstr("other variables"));
}

// Each of these is a true identity for a false claim.
TEST(Checker, RejectsWhatIsNotASumOfSquares) {
  const Polynomial x = Polynomial::variable(0);
  const Rational one("1");
  const Rational minus_one("-1");
  const auto claim = [](std::string_view text, std::vector<Squares> squares,
                        std::vector<Multiple> multiples = {}) {
    return reason({parse_problem("variables x\n" + std::string(text)),
                   Rational(),
                   {},
                   std::move(squares),
                   std::move(multiples)});
  };
  EXPECT_THAT(claim("minimize -x^2", {{.basis = {{x}}, .scale = minus_one, .factor = {{1}}}}),
              HasSubstr("negative"));
  EXPECT_THAT(claim("minimize -x^2", {{.basis = {{x}}, .dominant = {{0, 0, minus_one}}}}),
              HasSubstr("dominant"));
  EXPECT_THAT(claim("minimize x^2 + 4*x + 1",
                    {{.basis = {{1}, {x}},
                      .dominant = {{0, 0, one}, {1, 1, one}, {0, 1, one}, {1, 0, one}}}}),
              HasSubstr("dominant"));
  EXPECT_THAT(claim("minimize -x subject to x >= 0", {}, {{0, -1}}), HasSubstr("not an equality"));
  EXPECT_THAT(claim("minimize x^2 - 1 subject to [[1, x], [x, 1]] >= 0",
                    {{.constraints = {0, 0}, .basis = {{1, 0}}}}),
              HasSubstr("only the first"));
  // Two squares of 2^63 would wrap round to a negative sum.
  constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
  EXPECT_THAT(
      claim("minimize -2^127*x^2", {{.basis = {{x}}, .scale = one, .factor = {{lowest, lowest}}}}),
      HasSubstr("too large"));
  EXPECT_THAT(reason({parse_problem("variables x\nminimize frobenius(x) subject to x = 1"),
                      Rational("2"),
                      {Rational("2")},
                      {},
                      {{0, 2}}}),
              HasSubstr("longer than 1"));
  EXPECT_THAT(reason({parse_problem("variables x\nprove 0 >= 1"), minus_one}),
              HasSubstr("negative"));
}

TEST(Checker, RejectsMalformedParts) {
  const std::vector<std::function<void(SosCertificate&)>> damages{
      [](auto& proof) { proof.squares[0].factor.pop_back(); },
      [](auto& proof) { proof.squares[0].basis[0].clear(); },
      [](auto& proof) { proof.squares[0].basis[0][0] = Polynomial::variable(7); },
      [](auto& proof) { proof.squares[1].constraints = {1}; },
      [](auto& proof) { proof.squares[1].constraints = {-1}; },
      [](auto& proof) { proof.squares[1].dominant[0].row = 1; },
      [](auto& proof) { proof.direction.emplace_back(); },
      [](auto& proof) { proof.bound.reset(); }};
  for (const auto& damage : damages) {
    SosCertificate certificate = by_hand();
    damage(certificate);
    EXPECT_NE(reason(certificate), "");
  }
}

TEST(ReadableProof, ParsesBackToATrueIdentity) {
  for (const char* name :
       {"hopkins/triangle", "hopkins/cauchy_schwarz", "problems/no_solution", "problems/camel"}) {
    const SosCertificate certificate = solve_example(name).certificate.value();
    const std::string proof = readable_proof(certificate).value();
    const auto side = [&](std::string_view text) {
      return parse_polynomial(text, certificate.problem.variables);
    };
    EXPECT_EQ(side(proof.substr(0, proof.find('='))), side(proof.substr(proof.find('=') + 1)))
        << proof;
  }
  EXPECT_FALSE(readable_proof(by_hand(), 1));
}

TEST(CertificateFile, VersionOneStillOpensAndHolds) {
  const SosCertificate stored = read_certificate(fixture("sos_certificate_v1.json"));
  EXPECT_EQ(reason(stored), "");
  // The minimum is -sqrt(2) - 1.
  EXPECT_NEAR(stored.bound->rounded(-1), -2.41421356, 1e-6);
}

TEST(CertificateFile, DamageIsNamed) {
  const Scratch scratch;
  const std::string whole = to_json(by_hand());
  const auto complaint = [&](std::string_view from, std::string_view to) {
    std::string text = whole;
    text.replace(text.find(from), from.size(), to);
    return rejection([&] { (void)read_certificate(scratch.write("proof.json", text)); });
  };
  EXPECT_THAT(complaint("\"version\":1", "\"version\":2"), HasSubstr("version 1 only"));
  EXPECT_THAT(complaint("\"-1/1\"", "\"1/0\""), HasSubstr("divides by zero"));
  EXPECT_THAT(complaint("[[1],", "[[1.5],"), HasSubstr("not an integer"));
  EXPECT_THAT(complaint("[0,0,", "[4294967296,0,"), HasSubstr("too large"));
  const std::string nested =
      "\"a\":" + std::string(100000, '[') + std::string(100000, ']') + ",\"b";
  EXPECT_THAT(complaint("\"format", nested), HasSubstr("its format is not"));
  EXPECT_THAT(complaint("}\n", ""), HasSubstr("not a JSON object"));
}

}  // namespace
}  // namespace planted::testing

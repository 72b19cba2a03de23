#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "planted/documents.hpp"
#include "planted/sos.hpp"

// The files of the sum-of-squares commands (docs/formats.md). Reading throws InputError.
namespace planted {

[[nodiscard]] Problem read_problem(const std::filesystem::path& path);

/// Only checks the form. Whether it proves anything is for verify().
[[nodiscard]] SosCertificate read_certificate(const DocumentSource& source);

[[nodiscard]] std::string to_json(const SosCertificate& certificate);

[[nodiscard]] Pseudoexpectation read_pseudoexpectation(const DocumentSource& source);
[[nodiscard]] std::string to_json(const Pseudoexpectation& pseudoexpectation);

/// A polynomial as the user wrote it, and its pseudo-moment.
struct Evaluation {
  std::string polynomial;
  double value;
};

[[nodiscard]] std::string to_json(const SosResult& result, double read_seconds = 0,
                                  const std::vector<Evaluation>& evaluations = {});

[[nodiscard]] std::string to_json(const Verdict& verdict, const SosCertificate& certificate,
                                  double read_seconds = 0, double solve_seconds = 0);

constexpr std::array<std::string_view, 3> names(Sparsity /*tag*/) {
  return {"auto", "dense", "cliques"};
}
constexpr std::array<std::string_view, 4> names(Outcome /*tag*/) {
  return {"proven_bound", "proven_infeasible", "numerical_only", "no_certificate"};
}
constexpr std::array<std::string_view, 5> names(Goal /*tag*/) {
  return {"feasibility", "minimize", "maximize", "minimize_norm", "prove"};
}

}  // namespace planted

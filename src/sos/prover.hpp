#pragma once

#include <functional>

#include "sdp/solver.hpp"
#include "sos/rounding.hpp"

namespace planted {

/// What a prover works with, and whom it tells of the moments that it meets.
struct Workshop {
  Monitor& monitor;
  Effort& effort;
  Accuracy accuracy;
  /// Gets each relaxation, once what no proof can use is dropped.
  std::function<void(const Relaxation&)> on_relaxation;
  /// Gets the unknowns of each solve, scaled so that the constant's moment is 1.
  std::function<void(const NumericForm&, const Vector&)> on_moments;
  std::function<std::optional<Vector>(const NumericForm&, const Vector&)> round;
};

/// The values are those of the model's scaled objective.
struct BoundProof {
  /// Of the solve that gave the estimate. Unbounded also where the coefficients rule out any proof.
  SolverEnding ending = SolverEnding::unbounded;
  bool ruled_out = false;  ///< By exact reasoning, which no change of frame can alter.
  std::optional<double> estimate = {};
  double largest_moment = 0;
  Vector direction = {};                           ///< For a norm.
  std::optional<SosCertificate> certificate = {};  ///< Not yet checked.
  double bound = -std::numeric_limits<double>::infinity();
  double work = 0;  ///< What an interior-point solve of it would take.
};

/// Solves the relaxation, and proves the best bound on the model's objective that it can. Once
/// stopped it does only what a valid bound needs.
BoundProof prove_bound(Relaxation relaxation, Workshop& workshop);

/// Proves that the model's objective is at least exactly this.
std::optional<SosCertificate> prove_exactly(Relaxation relaxation, const mpq_class& bound,
                                            Workshop& workshop);

/// Proves that the constraints have no solution.
std::optional<SosCertificate> refute(Relaxation relaxation, Workshop& workshop);

/// Drops what no proof of a bound can use. False if there can be no such proof.
bool prepare_for_bound(Relaxation& relaxation);

}  // namespace planted

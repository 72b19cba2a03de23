#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "planted/certificate.hpp"
#include "planted/control.hpp"
#include "planted/problem.hpp"
#include "planted/tensor.hpp"

// The sum-of-squares method: bounds, refutations and proofs for polynomial problems.
namespace planted {

/// Whether moments are kept only within cliques of variables that share terms. That is far smaller
/// for a sparse problem, and may be weaker. The automatic choice uses cliques where they save much,
/// and then the dense relaxation too if they leave a gap and it is small.
enum class Sparsity { automatic, dense, cliques };

struct SosOptions {
  int degree = 0;  ///< Of the pseudoexpectation, even; 0 means the least that states the problem.
  Sparsity sparsity = Sparsity::automatic;
  /// The aim for the proven bound's distance from the relaxation's value, as a share of that value,
  /// or of 1 (or of the largest coefficient, if less) near zero.
  double tolerance = 1e-6;
  std::uint64_t seed = 0;
  Control control = {};
};

enum class Outcome {
  proven_bound,       ///< For a claim: it is proved.
  proven_infeasible,  ///< The constraints have no solution.
  numerical_only,     ///< The solver converged, but its answer could not be made exact.
  no_certificate      ///< None was found at this degree.
};

/// A linear map from polynomials to numbers that acts like an expectation over the solutions, up to
/// the solver's tolerance.
class Pseudoexpectation {
 public:
  struct Moments;

  explicit Pseudoexpectation(std::shared_ptr<const Moments> moments)
      : moments_(std::move(moments)) {}

  [[nodiscard]] int degree() const;
  /// Throws InputError above the degree, and for a moment that a large sparse relaxation left out.
  [[nodiscard]] double operator()(const Polynomial& polynomial) const;
  [[nodiscard]] const Moments& moments() const { return *moments_; }

 private:
  std::shared_ptr<const Moments> moments_;
};

/// It meets the constraints up to `violation`, which is negligible beside their coefficients.
struct Point {
  std::vector<double> coordinates;
  double value = 0;      ///< Of the objective.
  double violation = 0;  ///< The most by which a constraint fails.
};

struct RelaxationSize {
  Index cliques = 0;
  Index blocks = 0;
  Index largest_block = 0;
  Index moments = 0;
};

struct SosResult {
  Status status = Status::done;
  Outcome outcome = Outcome::no_certificate;
  Problem problem = {};
  SosOptions settings = {};  ///< With the degree and the sparsity that were used.
  /// For both proven outcomes. It has passed verify(), and holds the exact bound.
  std::optional<SosCertificate> certificate = {};
  std::optional<double> bound = {};     ///< The exact bound, rounded to the safe side.
  std::optional<double> estimate = {};  ///< The relaxation's value by the solver. Not a bound.
  /// Points that attain the proven bound, within ten times the tolerance; without an objective,
  /// solutions. There may be others.
  std::vector<Point> minimizers = {};
  std::optional<Point> best_point = {};  ///< For a claim, only a counterexample.
  std::optional<Pseudoexpectation> pseudoexpectation = {};
  RelaxationSize size = {};
  Index first_order_steps = 0;
  Index interior_point_steps = 0;
  double seconds = 0;
  double optimize_seconds = 0;  ///< The part spent in solvers, and not on building or exact proofs.
};

/// Throws InputError for a bad problem or option, and at once for a relaxation too large for
/// memory.
[[nodiscard]] SosResult sos(const Problem& problem, const SosOptions& options = {});

/// The relaxation in the sparse SDPA format. Its minimum is the relaxation's value, negated if the
/// problem maximizes.
[[nodiscard]] std::string to_sdpa(const Problem& problem, const SosOptions& options = {});

}  // namespace planted

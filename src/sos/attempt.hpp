#pragma once

#include "sos/points.hpp"
#include "sos/prover.hpp"
#include "sos/setting.hpp"

namespace planted {

/// The work on a problem in one frame, and the moments and points that it has met.
class Attempt {
 public:
  /// The problem, the monitor and the effort outlive this.
  Attempt(const Problem& problem, Frame frame, const SosOptions& options, bool multiplies,
          Monitor& monitor, Effort& effort);

  /// Unless patient, it gives up on a relaxation that seems infeasible.
  [[nodiscard]] std::optional<SosCertificate> bound(bool patient);
  [[nodiscard]] std::optional<SosCertificate> exactly(const mpq_class& own_bound);
  [[nodiscard]] std::optional<SosCertificate> refutation();
  /// Solves the relaxation with no moment left out, only for its pseudoexpectation.
  void solve_whole();
  /// Looks for points with no moments to go by.
  void search_blindly();

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] const BoundProof& proof() const { return proof_; }
  /// What the tolerance allows at this value, in the problem's own units.
  [[nodiscard]] double allowed(double own_value) const;
  [[nodiscard]] std::vector<Point> points() const { return search_.points(); }
  [[nodiscard]] const std::optional<Pseudoexpectation>& pseudoexpectation() const {
    return pseudoexpectation_;
  }
  [[nodiscard]] bool has_every_moment() const { return has_every_moment_; }
  [[nodiscard]] const RelaxationSize& size() const { return size_; }

 private:
  [[nodiscard]] Relaxation relax(const Plan& plan);
  void measure(const Relaxation& relaxation);
  void meet(const NumericForm& form, const Vector& y);
  std::optional<Vector> round(const NumericForm& form, const Vector& y);

  Setting setting_;
  PointSearch search_;
  Workshop workshop_;
  BoundProof proof_;
  std::optional<Pseudoexpectation> pseudoexpectation_;
  bool has_every_moment_ = false;
  bool keeps_moments_ = true;  ///< False while those met belong to some other question.
  RelaxationSize size_;
};

}  // namespace planted

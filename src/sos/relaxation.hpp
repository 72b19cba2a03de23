#pragma once

#include <deque>
#include <map>
#include <span>

#include "core/monitor.hpp"
#include "sos/basis.hpp"

namespace planted {

/// A sparse exact vector.
using ExactRow = std::map<int, mpq_class>;

/// Linear forms in the moments. Few coefficients are distinct, so they are numbers in a pool.
class Forms {
 public:
  struct Entry {
    int moment;
    int coefficient;
  };

  void add(Entry entry) { entries_.push_back(entry); }
  void end_form() { starts_.push_back(entries_.size()); }

  [[nodiscard]] std::int64_t count() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] std::span<const Entry> operator[](std::int64_t form) const {
    return {entries_.data() + starts_[form], entries_.data() + starts_[form + 1]};
  }

 private:
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_{0};
};

/// The moments of basis[i]' W basis[j], for an inequality W, over the packed lower triangle.
struct Block {
  int inequality;
  std::vector<std::vector<Polynomial>> basis;
  std::vector<double> weights;  ///< What the solver multiplies each basis element by.
  Forms cells;

  [[nodiscard]] int side() const { return static_cast<int>(basis.size()); }
};

/// A model's relaxation in exact numbers. Moment 0 is that of the constant.
class Relaxation {
 public:
  static constexpr int one = 0;  ///< In the pool.

  /// The model outlives this.
  Relaxation(const WorkingModel& model, const SignSymmetry& symmetry, const Plan& plan,
             Monitor& monitor);

  [[nodiscard]] const WorkingModel& model() const { return *model_; }
  [[nodiscard]] const std::vector<Monomial>& moments() const { return moments_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] const std::vector<Shift>& shifts() const { return shifts_; }
  [[nodiscard]] const Forms& equalities() const { return equalities_; }  ///< One for each shift.
  [[nodiscard]] const std::deque<mpq_class>& pool() const { return pool_; }
  [[nodiscard]] bool complete() const { return complete_; }

  /// -1 if there is no such moment.
  [[nodiscard]] int find(const Monomial& monomial) const;

  /// Gives each block a new basis, of combinations of its present one. Without an entry it is kept,
  /// and with an empty one dropped.
  void restrict(const std::map<int, std::vector<ExactRow>>& bases);

 private:
  int moment_of(Monomial monomial);
  int pooled(const mpq_class& coefficient);
  std::vector<int> pooled(const Polynomial& polynomial);
  void add_form(const Polynomial& polynomial, std::span<const int> coefficients,
                const Monomial& shift, Forms& forms);
  void add_block(const Basis& basis, Monitor& monitor);
  Block restricted(const Block& block, const std::vector<ExactRow>& basis);

  const WorkingModel* model_;
  std::vector<Monomial> moments_;
  MonomialMap<int> places_;
  std::deque<mpq_class> pool_{1};
  std::vector<Block> blocks_;
  std::vector<Shift> shifts_;
  Forms equalities_;
  bool complete_;
};

}  // namespace planted

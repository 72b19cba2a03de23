#include "sos/faces.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "sos/numbers.hpp"

namespace planted {
namespace {

/// The signs that the terms of one coefficient's equation can take.
enum Signs : unsigned char { none = 0, positive = 1, negative = 2, both = 3 };

Signs signs_of(const mpq_class& number) { return number > 0 ? positive : negative; }

class ZeroFinder {
 public:
  ZeroFinder(const Relaxation& relaxation, const Polynomial& exact,
             const std::vector<Polynomial>& free)
      : relaxation_(relaxation),
        wanted_(relaxation.moments().size(), none),
        free_(wanted_.size(), none) {
    for (const Term& term : exact.terms()) {
      if (const int moment = relaxation.find(term.monomial); moment >= 0)
        wanted_[moment] = signs_of(term.coefficient);
    }
    for (const Polynomial& polynomial : free) {
      for (const Term& term : polynomial.terms()) {
        if (const int moment = relaxation.find(term.monomial); moment >= 0) free_[moment] = both;
      }
    }
    for (Index at = 0; at < relaxation.equalities().count(); ++at) {
      for (const auto entry : relaxation.equalities()[at]) free_[entry.moment] = both;
    }
    for (const Block& block : relaxation.blocks()) kept_.emplace_back(block.side(), 1);
  }

  /// Nothing if some coefficient cannot be met.
  std::optional<Face> find() {
    for (bool dropped = true; dropped;) {
      const std::vector<unsigned char> offered = offered_signs();
      for (std::size_t moment = 0; moment < offered.size(); ++moment) {
        if ((wanted_[moment] & ~offered[moment]) != 0) return {};
      }
      dropped = drop(offered);
    }
    Face face;
    for (int block = 0; block < std::ssize(kept_); ++block) {
      if (std::ranges::count(kept_[block], 0) == 0) continue;
      auto& basis = face[block];
      for (int row = 0; row < std::ssize(kept_[block]); ++row) {
        if (kept_[block][row] != 0) basis.push_back({{row, 1}});
      }
    }
    return face;
  }

 private:
  [[nodiscard]] std::vector<unsigned char> offered_signs() const {
    std::vector<unsigned char> offered = free_;
    for (std::size_t at = 0; const Block& block : relaxation_.blocks()) {
      const auto& kept = kept_[at++];
      for_each_cell(block.side(), [&](Index row, Index column, Index place) {
        if (kept[row] == 0 || kept[column] == 0) return;
        for (const auto [moment, coefficient] : block.cells[place]) {
          offered[moment] |= row == column ? signs_of(relaxation_.pool()[coefficient]) : both;
        }
      });
    }
    return offered;
  }

  /// Terms of one sign that add up to zero are all zero.
  bool drop(const std::vector<unsigned char>& offered) {
    const auto is_forced = [&](Forms::Entry entry) {
      return offered[entry.moment] != both && wanted_[entry.moment] == none;
    };
    bool dropped = false;
    for (std::size_t at = 0; const Block& block : relaxation_.blocks()) {
      auto& kept = kept_[at++];
      for (int row = 0; row < block.side(); ++row) {
        if (kept[row] == 0 || std::ranges::none_of(block.cells[packed_place(row, row)], is_forced))
          continue;
        kept[row] = 0;
        dropped = true;
      }
    }
    return dropped;
  }

  const Relaxation& relaxation_;
  std::vector<unsigned char> wanted_;
  std::vector<unsigned char> free_;
  std::vector<std::vector<unsigned char>> kept_;
};

/// An exact basis of the vectors orthogonal to the columns, if simple fractions give one.
std::optional<std::vector<ExactRow>> exact_complement(const Matrix& columns) {
  const Index rank = columns.cols();
  const Eigen::FullPivLU<Matrix> pivoting(columns.transpose());
  const auto& order = pivoting.permutationQ().indices();
  const Matrix reduced = Matrix(columns(order.head(rank), Eigen::all))
                             .transpose()
                             .fullPivLu()
                             .solve(columns.transpose());
  std::vector<int> others(order.begin() + rank, order.end());
  std::ranges::sort(others);
  for (const double tolerance : {1e-7, 1e-5, 3e-4, 4e-3, 2e-2}) {
    std::vector<ExactRow> basis;
    bool simple = true;
    for (const int other : others) {
      ExactRow& element = basis.emplace_back(ExactRow{{other, 1}});
      for (Index pivot = 0; pivot < rank && simple; ++pivot) {
        const auto share = simple_fraction(reduced(pivot, other), tolerance);
        simple = share.has_value();
        if (simple && *share != 0) element.emplace(order[pivot], -*share);
      }
    }
    if (simple) return basis;
  }
  return {};
}

/// Levels in the gaps of the spectrum, lowest first.
std::vector<double> gap_levels(const std::vector<Eigenpairs>& spectra) {
  std::vector<double> values{0};
  for (const Eigenpairs& spectrum : spectra)
    values.insert(values.end(), spectrum.values.begin(), spectrum.values.end());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  const double noise = 1e-7 * values.back();
  std::vector<double> levels;
  for (std::size_t at = 1; at < values.size(); ++at) {
    if (values[at] > 10 * std::max(values[at - 1], noise)) levels.push_back(values[at] / 3);
  }
  return levels;
}

}  // namespace

bool drop_forced_zeros(Relaxation& relaxation, const Polynomial& exact,
                       const std::vector<Polynomial>& free) {
  const auto face = ZeroFinder(relaxation, exact, free).find();
  if (face) relaxation.restrict(*face);
  return face.has_value();
}

std::vector<Face> guess_faces(const Relaxation& relaxation, const Blocks& blocks,
                              const Vector& moment_matrix) {
  std::vector<Eigenpairs> spectra;
  spectra.reserve(relaxation.blocks().size());
  for (Index block = 0; block < std::ssize(relaxation.blocks()); ++block)
    spectra.push_back(eigenpairs(blocks.matrix(moment_matrix, block)));
  std::vector<Face> faces;
  for (const double level : gap_levels(spectra)) {
    Face face;
    for (int at = 0; at < std::ssize(spectra); ++at) {
      const Block& block = relaxation.blocks()[at];
      const Index rank = (spectra[at].values.array() > level).count();
      if (rank == 0) continue;
      const Eigen::Map<const Vector> weights(block.weights.data(), block.side());
      auto basis = exact_complement(weights.cwiseInverse().asDiagonal() *
                                    spectra[at].vectors.leftCols(rank));
      if (basis) face.emplace(at, std::move(*basis));
    }
    if (!face.empty() && (faces.empty() || face != faces.back())) faces.push_back(std::move(face));
  }
  return faces;
}

}  // namespace planted

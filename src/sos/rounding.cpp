#include "sos/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "sos/numbers.hpp"

namespace planted {
namespace {

__extension__ using Wide = __int128;

// Sums of 2^30 products of such entries fit in a Wide.
constexpr int factor_bits = 48;

mpq_class exact_of(Wide value, int exponent) {
  const auto size = static_cast<__uint128_t>(value < 0 ? -value : value);
  mpq_class number;
  mpz_import(number.get_num_mpz_t(), 1, -1, sizeof(size), 0, 0, &size);
  if (value < 0) number = -number;
  exponent < 0 ? number >>= -exponent : number <<= exponent;
  return number;
}

std::pair<int, int> cell_at(Index place) {
  const auto row = static_cast<Index>((std::sqrt((8.0 * place) + 1) - 1) / 2);
  return {row, place - packed_size(row)};
}

/// What is left of the target as the parts of an identity are taken from it.
class Remainder {
 public:
  Remainder(const NumericForm& form, const Polynomial& target)
      : form_(form), coefficients_(form.relaxation().moments().size()) {
    for (const auto& [monomial, coefficient] : target.terms()) {
      if (const int moment = form.relaxation().find(monomial); moment >= 0)
        coefficients_[moment] = coefficient;
    }
  }

  mpq_class& operator[](int moment) { return coefficients_[moment]; }

  void take(std::span<const Forms::Entry> form, const mpq_class& amount) {
    for (const auto [moment, coefficient] : form)
      coefficients_[moment] -= amount * form_.relaxation().pool()[coefficient];
  }

  /// Takes the equalities, with the dual's multipliers as `round` makes them exact.
  template <class Round>
  void take_equalities(const Dual& dual, const Round& round, Identity& identity) {
    const Forms& equalities = form_.relaxation().equalities();
    for (Index at = 0; at < equalities.count(); ++at) {
      take(equalities[at], identity.multipliers.emplace_back(
                               round(dual.multipliers[at] * form_.equality_scale(at))));
    }
  }

  /// Spreads the rest over the multipliers and, by add(block, row, column, value), the Gram
  /// matrices.
  template <class Add>
  bool spread(Identity& identity, const Add& add) {
    auto combination = form_.span().express(std::move(coefficients_));
    if (!combination) return false;
    for (auto& [number, amount] : *combination) {
      const auto [block, place] = form_.span().locate(number);
      if (block == std::ssize(form_.relaxation().blocks())) {
        identity.multipliers[place] += amount;
        continue;
      }
      const auto [row, column] = cell_at(place);
      if (row != column) amount >>= 1;
      add(block, row, column, std::move(amount));
    }
    return true;
  }

 private:
  const NumericForm& form_;
  std::vector<mpq_class> coefficients_;
};

/// The Gram matrices, each less the margin, for the bases without their weights.
std::vector<Matrix> unweighted(const Relaxation& relaxation, const Vector& gram, double margin) {
  std::vector<Matrix> matrices;
  for (Index start = 0; const Block& block : relaxation.blocks()) {
    Matrix& matrix =
        matrices.emplace_back(unpack(gram.segment(start, block.cells.count()), block.side()));
    const Eigen::Map<const Vector> weights(block.weights.data(), block.side());
    matrix.diagonal().array() -= margin;
    matrix = weights.asDiagonal() * matrix * weights.asDiagonal();
    start += block.cells.count();
  }
  return matrices;
}

/// Fills in the factor, and returns its packed product with itself.
std::vector<Wide> round_factor(const Matrix& factor, int exponent, Squares& squares) {
  const Index side = factor.rows();
  const double scale = std::ldexp(1, -exponent);
  squares.factor.resize(side);
  parallel_ranges(side, 64, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      squares.factor[row].resize(row + 1);
      for (Index column = 0; column <= row; ++column)
        squares.factor[row][column] = static_cast<std::int64_t>(factor(row, column) * scale);
    }
  });
  std::vector<Wide> products(packed_size(side));
  parallel_ranges(side, 16, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      for (Index column = 0; column <= row; ++column) {
        const auto& shorter = squares.factor[column];
        products[packed_place(row, column)] = std::inner_product(
            shorter.begin(), shorter.end(), squares.factor[row].begin(), Wide{0}, std::plus(),
            [](std::int64_t left, std::int64_t right) { return static_cast<Wide>(left) * right; });
      }
    }
  });
  return products;
}

using ExactMatrix = std::vector<std::vector<mpq_class>>;  ///< The lower triangle.

/// Completes one square after another. Nothing unless the matrix is positive semidefinite.
std::optional<Squares> complete_squares(ExactMatrix gram, const Block& block) {
  Squares squares;
  for (int pivot = block.side() - 1; pivot >= 0; --pivot) {
    const std::vector<mpq_class>& line = gram[pivot];
    if (std::ranges::all_of(line, [](const mpq_class& entry) { return entry == 0; })) continue;
    if (line[pivot] <= 0) return {};
    std::vector<Polynomial> root = block.basis[pivot];
    for (int row = 0; row < pivot; ++row) {
      const mpq_class share = line[row] / line[pivot];
      for (std::size_t at = 0; at < root.size(); ++at)
        root[at] = root[at] + block.basis[row][at] * polynomial_of(share);
      for (int column = 0; column <= row; ++column) gram[row][column] -= share * line[column];
    }
    const auto number = static_cast<int>(squares.basis.size());
    squares.dominant.push_back({number, number, Rational(Fraction{line[pivot]})});
    squares.basis.push_back(std::move(root));
  }
  return squares;
}

std::optional<Identity> round_to_grid(const NumericForm& form, const Polynomial& target,
                                      const Dual& dual, const mpq_class& step) {
  const auto& blocks = form.relaxation().blocks();
  const auto round = [&](double number) { return round_to(number, step); };
  Identity identity;
  Remainder remainder(form, target);
  remainder.take_equalities(dual, round, identity);
  std::vector<ExactMatrix> grams;
  for (const Matrix& matrix : unweighted(form.relaxation(), dual.gram, 0)) {
    const Block& block = blocks[grams.size()];
    ExactMatrix& gram = grams.emplace_back(block.side());
    for_each_cell(block.side(), [&](Index row, Index column, Index place) {
      remainder.take(block.cells[place],
                     gram[row].emplace_back(round(matrix(row, column))) * (row == column ? 1 : 2));
    });
  }
  if (!remainder.spread(identity, [&](int block, int row, int column, const mpq_class& amount) {
        grams[block][row][column] += amount;
      }))
    return {};
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    auto squares = complete_squares(std::move(grams[at]), blocks[at]);
    if (!squares) return {};
    identity.squares.push_back(std::move(*squares));
  }
  return identity;
}

}  // namespace

double usual_margin(const Blocks& blocks, const Vector& gram) {
  Index side = 10;
  for (Index block = 0; block < blocks.count(); ++block) side = std::max(side, blocks.side(block));
  // A row of the remainder sums `side` errors, each of sqrt(side) roundings of the factor.
  return 2e-14 * std::pow(side, 1.5) * std::max(gram.lpNorm<Eigen::Infinity>(), 1e-3);
}

std::optional<Identity> round_factors(const NumericForm& form, const Polynomial& target,
                                      bool bound_is_free, const Dual& dual, double margin) {
  const Relaxation& relaxation = form.relaxation();
  if (!dual.gram.allFinite() || !dual.multipliers.allFinite()) return {};
  std::vector<Matrix> factors = unweighted(relaxation, dual.gram, margin);
  double largest = std::numeric_limits<double>::min();
  for (Matrix& matrix : factors) {
    auto factor = cholesky(std::move(matrix));
    if (!factor) return {};
    matrix = std::move(*factor);
    largest = std::max(largest, matrix.lpNorm<Eigen::Infinity>());
  }
  const int exponent = std::ilogb(largest) + 1 - factor_bits;
  const Rational scale(Fraction{power_of(2, 2L * exponent)});

  Identity identity;
  Remainder remainder(form, target);
  remainder.take_equalities(dual, [](double number) { return mpq_class(number); }, identity);
  std::vector<Wide> sums(relaxation.moments().size());
  std::vector<std::vector<double>> surplus;
  for (const Block& block : relaxation.blocks()) {
    Squares squares{.basis = block.basis, .scale = scale};
    std::vector<Wide> gram = round_factor(factors[surplus.size()], exponent, squares);
    auto& room = surplus.emplace_back();
    for (int row = 0; row < block.side(); ++row) {
      const auto diagonal = static_cast<Wide>(
          std::ldexp(room.emplace_back(margin * std::pow(block.weights[row], 2)), -2 * exponent));
      gram[packed_place(row, row)] += diagonal;
      squares.dominant.push_back({row, row, Rational(Fraction{exact_of(diagonal, 2 * exponent)})});
    }
    for_each_cell(block.side(), [&](Index row, Index column, Index place) {
      const Wide amount = row == column ? gram[place] : 2 * gram[place];
      const auto cell = block.cells[place];
      if (cell.size() == 1 && cell[0].coefficient == Relaxation::one) {
        sums[cell[0].moment] += amount;
      } else if (!cell.empty()) {
        remainder.take(cell, exact_of(amount, 2 * exponent));
      }
    });
    identity.squares.push_back(std::move(squares));
  }
  parallel_ranges(std::ssize(sums), 1024, [&](Index begin, Index end) {
    for (Index moment = begin; moment < end; ++moment)
      remainder[moment] -= exact_of(sums[moment], 2 * exponent);
  });
  if (bound_is_free) identity.bound = std::exchange(remainder[0], 0);

  bool dominant = true;
  const bool spanned =
      remainder.spread(identity, [&](int block, int row, int column, mpq_class amount) {
        const double size = 1.001 * std::abs(amount.get_d());
        dominant =
            dominant && (surplus[block][row] -= size) > 0 && (surplus[block][column] -= size) > 0;
        identity.squares[block].dominant.push_back(
            {row, column, Rational(Fraction{std::move(amount)})});
      });
  return spanned && dominant ? std::optional(std::move(identity)) : std::nullopt;
}

std::optional<Identity> round_to_fractions(const NumericForm& form, const Polynomial& target,
                                           const Dual& dual) {
  constexpr Index most_cells = 600;
  if (dual.gram.size() > most_cells || !dual.gram.allFinite() || !dual.multipliers.allFinite())
    return {};
  const mpq_class& unit = form.relaxation().model().unit;
  std::vector<mpq_class> steps;
  const double largest =
      dual.gram.size() == 0 ? 1 : dual.gram.lpNorm<Eigen::Infinity>() * unit.get_d();
  for (auto digits = static_cast<long>(std::log10(std::clamp(largest, 1.0, 1e6))); digits > 0;
       --digits)
    steps.push_back(power_of(10, digits));
  for (const int parts : {1, 2, 4, 6, 12, 60, 120, 1200, 12000}) steps.emplace_back(1, parts);
  for (const mpq_class& step : steps) {
    if (auto identity = round_to_grid(form, target, dual, step / unit)) return identity;
  }
  return {};
}

}  // namespace planted

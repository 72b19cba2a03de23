#include "cluster/literal_program.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <unordered_map>

namespace planted {
namespace {

/// A set of points, or the product of their unknowns w_i.
using PointBits = std::uint32_t;

constexpr PointBits point_bit(Index point) { return PointBits{1} << point; }

std::vector<Index> points_of(PointBits set) {
  std::vector<Index> points;
  for (; set != 0; set &= set - 1) points.push_back(std::countr_zero(set));
  return points;
}

/// The sets of at most `most` points, smaller ones first.
struct SmallSets {
  SmallSets(Index points, Index most) {
    for (Index at = 0; at < std::ssize(sets); ++at) {
      const PointBits set = sets[at];
      place[set] = at;
      for (Index point = std::bit_width(set); point < points && std::popcount(set) < most; ++point)
        sets.push_back(set | point_bit(point));
    }
  }

  std::vector<PointBits> sets{0};
  std::unordered_map<PointBits, Index> place;
};

/// d (d + 2) ... (d + power - 2): the mean of |g|^power for a standard Gaussian g.
double mean_length_power(Index dimension, int power) {
  return power == 0 ? 1 : (dimension + power - 2) * mean_length_power(dimension, power - 2);
}

/// Of a polynomial in w, by Moebius inversion of its values.
Vector multilinear_terms(const TensorMisfit& polynomial, const SmallSets& unknowns, Index points) {
  Vector terms(unknowns.sets.size());
  for (Index at = 0; const PointBits set : unknowns.sets) terms[at++] = polynomial(points_of(set));
  for (Index point = 0; point < points; ++point) {
    for (Index at = 0; at < terms.size(); ++at) {
      const PointBits rest = unknowns.sets[at] & ~point_bit(point);
      if (rest != unknowns.sets[at]) terms[at] -= terms[unknowns.place.at(rest)];
    }
  }
  return terms;
}

/// Appends the packed matrix of the products of every two sets. Those that are not unknowns are 0.
void add_set_products(std::span<const PointBits> basis, const SmallSets& unknowns, Index first,
                      Triplets& cells) {
  for_each_cell(std::ssize(basis), [&](Index row, Index column, Index place) {
    const auto found = unknowns.place.find(basis[row] | basis[column]);
    if (found != unknowns.place.end())
      cells.emplace_back(first + place, found->second, packed_weight(row, column));
  });
}

}  // namespace

TensorMisfit::TensorMisfit(const Matrix& squares, Index dimension, Index size, int moment)
    // The solver cannot resolve distances so far beyond those of any set that fits.
    : products_(squares.cwiseMin(128.0 * dimension) / -2),
      dimension_(dimension),
      size_(size),
      moment_(moment) {
  products_.rowwise() -= products_.colwise().mean().eval();
  products_.colwise() -= products_.rowwise().mean().eval();
}

/// The origin makes up a smaller set's missing weight.
double TensorMisfit::operator()(std::span<const Index> set) const {
  const Index count = std::ssize(set);
  Vector weights = Vector::Constant(count + 1, 1.0 / size_);
  weights[count] = 1 - (static_cast<double>(count) / size_);
  Matrix centred = Matrix::Zero(count + 1, count + 1);
  centred.topLeftCorner(count, count) = products_(set, set);
  centred.colwise() -= (centred * weights).eval();
  centred.rowwise() -= (weights.transpose() * centred).eval();
  const double lengths = weights.dot(centred.diagonal().array().pow(moment_ / 2).matrix());
  return weights.dot(centred.array().pow(moment_).matrix() * weights) +
         (mean_length_power(1, moment_) * (mean_length_power(dimension_, moment_) - (2 * lengths)));
}

double TensorMisfit::expected() const {
  return (mean_length_power(dimension_, 2 * moment_) -
          (mean_length_power(1, moment_) * mean_length_power(dimension_, moment_))) /
         size_;
}

/// One unknown for each set of up to twice the moment's degree, and a last for the bound's slack.
Program TensorMisfit::program(double bound) const {
  const Index points = products_.rows();
  const Index most = std::min(2 * Index{moment_}, size_);
  const SmallSets unknowns(points, most);
  const Index slack = std::ssize(unknowns.sets);
  Program program;

  std::vector<PointBits> basis = unknowns.sets;
  std::erase_if(
      basis, [&](PointBits set) { return std::popcount(set) != std::min<Index>(moment_, size_); });
  // Over sets of the full size the moment matrix is diagonal.
  const Index side = size_ <= moment_ ? 1 : std::ssize(basis);
  Triplets cells;
  for (Index first = 0; first < std::ssize(basis); first += side) {
    add_set_products(std::span(basis).subspan(first, side), unknowns, program.blocks.size(), cells);
    program.blocks.add(side);
  }
  cells.emplace_back(program.blocks.size(), slack, 1);
  program.blocks.add(1);
  program.cells = sparse_of(program.blocks.size(), slack + 1, cells);

  Triplets equalities{{0, 0, 1}};
  Index row = 1;
  for (; std::popcount(unknowns.sets[row - 1]) < most; ++row) {
    equalities.emplace_back(row, row - 1, -size_);
    for (Index point = 0; point < points; ++point)
      equalities.emplace_back(row, unknowns.place.at(unknowns.sets[row - 1] | point_bit(point)), 1);
  }
  const Vector terms = multilinear_terms(*this, unknowns, points) / bound;
  for (Index at = 0; at < slack; ++at) equalities.emplace_back(row, at, terms[at]);
  equalities.emplace_back(row, slack, 1);
  program.equalities = sparse_of(row + 1, slack + 1, equalities);
  program.right = Vector::Unit(row + 1, 0) + Vector::Unit(row + 1, row);

  Triplets pairs;
  add_set_products(std::span(unknowns.sets).subspan(1, points), unknowns, 0, pairs);
  program.norm = sparse_of(packed_size(points), slack + 1, pairs) / static_cast<double>(size_);
  program.cost = Vector::Zero(slack + 1);
  return program;
}

}  // namespace planted

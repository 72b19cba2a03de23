#include "verify/profiles.hpp"

#include <algorithm>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "verify/rounding_error.hpp"

namespace planted {
namespace {

// The eighth power of a smaller position may underflow.
constexpr double least_position = 1e-37;

Eigen::Map<const Vector> mapped(const std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

/// The lines on which a cluster is measured: its own, in the order of the other clusters, and then
/// for common rivals all the rest.
std::vector<Index> lines_of(Index cluster, const ClusterClaim& claim) {
  const Index clusters = std::ssize(claim.centers);
  std::vector<Index> places;
  for (Index other = 0; other < clusters; ++other) {
    if (other != cluster) places.push_back(pair_place(cluster, other));
  }
  for (Index second = 1; second < clusters && claim.rivals == Rivals::common; ++second) {
    for (Index first = 0; first < second; ++first) {
      if (first != cluster && second != cluster) places.push_back(pair_place(first, second));
    }
  }
  return places;
}

/// Sums over some of one cluster's rows.
struct LineSums {
  Eigen::Array<double, 5, Eigen::Dynamic> powers;  ///< Of the orders 2, 4, 6, 8 and 1.
  Vector reach;                                    ///< The greatest offset in each column.
  std::vector<std::vector<int>> counts;

  void add(const LineSums& other) {
    powers += other.powers;
    reach = reach.cwiseMax(other.reach);
    for (std::size_t line = 0; line < counts.size(); ++line)
      std::ranges::transform(counts[line], other.counts[line], counts[line].begin(), std::plus());
  }
};

class ClusterPass {
 public:
  ClusterPass(Index cluster, const ClusterClaim& claim, const std::vector<Gap>& gaps)
      : cluster_(cluster),
        claim_(claim),
        gaps_(gaps),
        places_(lines_of(cluster, claim)),
        centre_(mapped(claim.centers[cluster])),
        directions_(centre_.size(), std::ssize(places_)) {
    for (Index line = 0; line < directions_.cols(); ++line)
      directions_.col(line) = mapped(claim.lines[places_[line]].direction);
  }

  [[nodiscard]] const std::vector<Index>& places() const { return places_; }

  [[nodiscard]] LineSums sum(const Rows& table, std::span<const Index> rows,
                             Monitor& monitor) const {
    LineSums sums{
        decltype(LineSums::powers)::Zero(5, directions_.cols()), Vector::Zero(centre_.size()), {}};
    for (Index line = 0; line + 1 < std::ssize(claim_.centers); ++line)
      sums.counts.emplace_back(claim_.lines[places_[line]].bins);
    Matrix offsets(centre_.size(), std::min(Rows::batch, std::ssize(rows)));
    for (Index first = 0; first < std::ssize(rows); first += Rows::batch) {
      monitor.throw_if_cancelled();
      const Index count = std::min(Rows::batch, std::ssize(rows) - first);
      for (Index place = 0; place < count; ++place) {
        table.read(rows[first + place], offsets.col(place), upcoming_row(rows, first + place));
        sums.reach = sums.reach.cwiseMax((offsets.col(place) -= centre_).cwiseAbs());
      }
      add(inner_products(offsets.leftCols(count), directions_), sums);
    }
    monitor.advance(static_cast<double>(rows.size()));
    return sums;
  }

  [[nodiscard]] Profile profile(LineSums& sums, Index line, Index rows) const {
    const auto count = static_cast<double>(rows);
    const double farthest = sums.reach.dot(directions_.col(line).cwiseAbs());
    const double summing = rounding_error(count + 16);
    return {sums.powers.col(line).head<4>() * ((1 + summing) / count),
            std::abs(sums.powers(4, line) / count) + (summing * farthest),
            (rounding_error(static_cast<double>(centre_.size()) + 8) * farthest) + least_position,
            line < std::ssize(sums.counts) ? std::move(sums.counts[line]) : std::vector<int>()};
  }

 private:
  void add(const Matrix& positions, LineSums& sums) const {
    Eigen::ArrayXd squares(positions.rows());
    Eigen::ArrayXi bins(positions.rows());
    for (Index line = 0; line < positions.cols(); ++line) {
      const auto along = positions.col(line).array();
      squares = along.square();
      sums.powers.col(line) +=
          Eigen::Array<double, 5, 1>(squares.sum(), squares.square().sum(), squares.cube().sum(),
                                     squares.square().square().sum(), along.sum());
      if (line >= std::ssize(sums.counts) || sums.counts[line].empty()) continue;
      std::vector<int>& counts = sums.counts[line];
      const auto size = static_cast<double>(counts.size());
      const double own_bin = size * (line < cluster_ ? 0.75 : 0.25);
      const double per_length = size / (2 * gaps_[places_[line]].length);
      // Such a line proves nothing, and its positions may have no bin.
      if (!std::isfinite(sums.powers(0, line) * per_length)) continue;
      bins = ((along * per_length) + own_bin).max(0).min(size - 1).cast<int>();
      for (const int bin : bins) ++counts[bin];
    }
  }

  Index cluster_;
  const ClusterClaim& claim_;
  const std::vector<Gap>& gaps_;
  std::vector<Index> places_;
  Vector centre_;
  Matrix directions_;
};

std::vector<Gap> gaps_of(const ClusterClaim& claim) {
  std::vector<Gap> gaps;
  gaps.reserve(claim.lines.size());
  for (std::size_t second = 1; second < claim.centers.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const auto terms = (mapped(claim.centers[second]) - mapped(claim.centers[first])).array() *
                         mapped(claim.lines[gaps.size()].direction).array();
      // The allowance also covers finding a position's bin.
      gaps.push_back({terms.sum(),
                      rounding_error(static_cast<double>(terms.size()) + 16) * terms.abs().sum()});
    }
  }
  return gaps;
}

}  // namespace

ByOrder powers_of(const ByOrder& roots) {
  const ByOrder squares = roots.square();
  return squares *
         ByOrder(1, squares[1], squares[2] * squares[2], squares[3] * squares[3] * squares[3]);
}

ByOrder roots_of(const ByOrder& powers) {
  const ByOrder halved = powers.sqrt();
  return ByOrder(halved[0], std::sqrt(halved[1]), std::cbrt(halved[2]),
                 std::sqrt(std::sqrt(halved[3]))) *
         (1 + rounding_error(8));
}

Profiles::Profiles(const Rows& table, const std::vector<std::vector<Index>>& members,
                   const ClusterClaim& claim, Monitor& monitor)
    : clusters_(std::ssize(members)),
      gaps_(gaps_of(claim)),
      own_(clusters_ * (clusters_ - 1)),
      widest_(Eigen::Array4Xd::Zero(4, claim.rivals == Rivals::common ? std::ssize(gaps_) : 0)) {
  const Index length = std::max<Index>(32 * Rows::batch, table.count() / 64);
  std::mutex widening;
  parallel_for(clusters_ > 1 ? clusters_ : 0, [&](Index cluster) {
    const ClusterPass pass(cluster, claim, gaps_);
    const std::span<const Index> rows = members[cluster];
    std::vector<LineSums> pieces(divide_up(std::ssize(rows), length));
    parallel_ranges(std::ssize(rows), length, [&](Index begin, Index end) {
      pieces[begin / length] = pass.sum(table, rows.subspan(begin, end - begin), monitor);
    });
    for (std::size_t piece = 1; piece < pieces.size(); ++piece) pieces[0].add(pieces[piece]);
    for (Index line = 0; line < std::ssize(pass.places()); ++line) {
      Profile profile = pass.profile(pieces[0], line, std::ssize(rows));
      if (claim.rivals == Rivals::common) {
        const ByOrder spread = profile.spread();
        const std::scoped_lock lock(widening);
        auto widest = widest_.col(pass.places()[line]);
        widest = widest.max(spread);
      }
      if (line + 1 < clusters_) own_[(cluster * (clusters_ - 1)) + line] = std::move(profile);
    }
  });
}

const Profile& Profiles::of(Index cluster, Index other) const {
  return own_[(cluster * (clusters_ - 1)) + other - (other > cluster ? 1 : 0)];
}

}  // namespace planted

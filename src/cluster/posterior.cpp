#include "cluster/posterior.hpp"

#include <array>
#include <bit>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/posterior.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> tag;
constexpr Index lanes = hn::MaxLanes(tag);
constexpr Index vectors = tile_rows / lanes;
using Pack = hn::Vec<decltype(tag)>;
/// One number for each point of a tile.
using Line = std::array<Pack, vectors>;

HWY_INLINE Pack load(const double* line, Index at) { return hn::LoadU(tag, line + (at * lanes)); }

HWY_INLINE void store(const Line& line, double* out) {
  for (Index at = 0; at < vectors; ++at) hn::StoreU(line[at], tag, out + (at * lanes));
}

HWY_INLINE Line filled(double value) {
  Line line;
  for (Pack& pack : line) pack = hn::Set(tag, value);
  return line;
}

HWY_INLINE double dot(const Line& line, const double* other) {
  Pack even = hn::Zero(tag);
  Pack odd = hn::Zero(tag);
  for (Index at = 0; at < vectors; at += 2) {
    even = hn::MulAdd(line[at], load(other, at), even);
    odd = hn::MulAdd(line[at + 1], load(other, at + 1), odd);
  }
  return hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
}

HWY_INLINE double total(const Line& line) {
  Pack sum = line[0];
  for (Index at = 1; at < vectors; ++at) sum = hn::Add(sum, line[at]);
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

/// The coordinates of a tile's points.
struct Tile {
  const double* start;
  Index stride;

  [[nodiscard]] HWY_INLINE const double* line(Index column) const {
    return start + (column * stride);
  }
};

HWY_INLINE Line combination(const Tile& tile, const double* factors, Index count, double offset) {
  Line sum = filled(offset);
  for (Index column = 0; column < count; ++column) {
    const Pack factor = hn::Set(tag, factors[column]);
    for (Index at = 0; at < vectors; ++at)
      sum[at] = hn::MulAdd(factor, load(tile.line(column), at), sum[at]);
  }
  return sum;
}

class TileWorker {
 public:
  TileWorker(const Densities& densities, const Batch& batch)
      : model_(densities),
        batch_(batch),
        levels_(tile_rows, densities.parts),
        ratios_(tile_rows, densities.parts),
        moved_(tile_rows,
               densities.shared.size() > 0 || batch.kind == Sums::dense ? densities.width : 1),
        depths_(densities.heights.cwiseInverse()),
        active_(densities.parts) {}

  void run(Index row) {
    const Tile tile{&(*batch_.points)(row, 0), batch_.points->rows()};
    const Line shares = weigh(row, measure(model_.shared.size() > 0 ? whitened(tile) : tile));
    if (model_.assignment == Assignment::soft_and_drawn) record_draw(row, shares);
    for (Index place = 0; place < active_count_; ++place) {
      const Index part = active_[place];
      Line chances;
      for (Index at = 0; at < vectors; ++at)
        chances[at] = hn::Mul(shares[at], load(&ratios_(0, place), at));
      if (batch_.chances != nullptr) store(chances, &(*batch_.chances)(row, part));
      if (batch_.kind != Sums::none) accumulate(tile, row, part, chances);
    }
  }

 private:
  Tile whitened(const Tile& tile) {
    const double* factors = model_.shared.data();
    for (Index column = 0; column < model_.width; factors += ++column)
      store(combination(tile, factors, column + 1, 0), &moved_(0, column));
    return {moved_.data(), tile_rows};
  }

  [[nodiscard]] HWY_INLINE Line distances(const Tile& tile, Index part) const {
    const double* factors = &model_.factors(0, part);
    const double* offsets = &model_.offsets(0, part);
    Line squares = filled(0);
    if (model_.factors.rows() == 1) {
      for (Index column = 0; column < model_.width; ++column) {
        const Pack offset = hn::Set(tag, offsets[column]);
        for (Index at = 0; at < vectors; ++at) {
          const Pack gap = hn::Add(load(tile.line(column), at), offset);
          squares[at] = hn::MulAdd(gap, gap, squares[at]);
        }
      }
      for (Pack& pack : squares) pack = hn::Mul(pack, hn::Set(tag, *factors * *factors));
      return squares;
    }
    if (model_.factors.rows() > model_.width) {
      for (Index column = 0; column < model_.width; factors += ++column) {
        const Line gap = combination(tile, factors, column + 1, offsets[column]);
        for (Index at = 0; at < vectors; ++at)
          squares[at] = hn::MulAdd(gap[at], gap[at], squares[at]);
      }
      return squares;
    }
    for (Index column = 0; column < model_.width; ++column) {
      const Pack factor = hn::Set(tag, factors[column]);
      const Pack offset = hn::Set(tag, offsets[column]);
      for (Index at = 0; at < vectors; ++at) {
        const Pack gap = hn::MulAdd(factor, load(tile.line(column), at), offset);
        squares[at] = hn::MulAdd(gap, gap, squares[at]);
      }
    }
    return squares;
  }

  /// Stores each part's level, the number whose power is its density, and returns the least.
  Line measure(const Tile& tile) {
    const Pack highest = hn::Set(tag, 1e300);
    Line least = filled(1e300);
    for (Index part = 0; part < model_.parts; ++part) {
      Line level = distances(tile, part);
      const Pack height = hn::Set(tag, model_.heights[part]);
      const Pack slope = hn::Set(tag, model_.heights[part] / model_.freedom);
      for (Index at = 0; at < vectors; ++at) {
        level[at] = hn::Min(hn::MulAdd(level[at], slope, height), highest);
        least[at] = hn::Min(least[at], level[at]);
      }
      store(level, &levels_(0, part));
    }
    return least;
  }

  /// (best / level)^exponent where the level is within the limit, and otherwise 0.
  [[nodiscard]] HWY_INLINE Line ratios(const Line& best, const double* levels,
                                       const Line& limit) const {
    Line base;
    for (Index at = 0; at < vectors; ++at) {
      const Pack level = load(levels, at);
      base[at] = hn::IfThenElseZero(hn::Le(level, limit[at]), hn::Div(best[at], level));
    }
    Line power = base;
    const auto exponent =
        static_cast<unsigned>(model_.assignment == Assignment::hard ? 1 : model_.exponent);
    for (unsigned bit = std::bit_floor(exponent) / 2; bit > 0; bit /= 2) {
      for (Pack& pack : power) pack = hn::Mul(pack, pack);
      if ((exponent & bit) == 0) continue;
      for (Index at = 0; at < vectors; ++at) power[at] = hn::Mul(power[at], base[at]);
    }
    return power;
  }

  /// Keeps the parts that matter to some point, and returns what turns their ratios into chances.
  Line weigh(Index row, const Line& least) {
    const Pack cutoff = hn::Set(tag, model_.assignment == Assignment::hard ? 1 : model_.cutoff);
    Line best;
    Line limit;
    for (Index at = 0; at < vectors; ++at) {
      best[at] = hn::Min(least[at], hn::Set(tag, model_.background));
      limit[at] = hn::Mul(least[at], cutoff);
    }
    active_count_ = 0;
    for (Index part = 0; part < model_.parts; ++part) {
      auto matters = hn::Le(load(&levels_(0, part), 0), limit[0]);
      for (Index at = 1; at < vectors; ++at)
        matters = hn::Or(matters, hn::Le(load(&levels_(0, part), at), limit[at]));
      active_[active_count_] = part;
      active_count_ += hn::AllFalse(tag, matters) ? 0 : 1;
    }
    for (Index at = 0; at < vectors; ++at) limit[at] = hn::Mul(best[at], cutoff);
    store(filled(model_.background), moved_.data());
    const Line strays = ratios(best, moved_.data(), limit);
    Line sum = strays;
    for (Index place = 0; place < active_count_; ++place) {
      const Line ratio = ratios(best, &levels_(0, active_[place]), limit);
      store(ratio, &ratios_(0, place));
      for (Index at = 0; at < vectors; ++at) sum[at] = hn::Add(sum[at], ratio[at]);
    }
    record_nearest(row, least);
    return record_density(row, best, strays, sum);
  }

  void record_nearest(Index row, const Line& least) {
    Line nearest = filled(0);
    for (Index place = active_count_ - 1; place >= 0; --place) {
      const Index part = active_[place];
      const Pack number = hn::Set(tag, static_cast<double>(part));
      for (Index at = 0; at < vectors; ++at) {
        nearest[at] =
            hn::IfThenElse(hn::Eq(load(&levels_(0, part), at), least[at]), number, nearest[at]);
      }
    }
    Matrix& findings = *batch_.findings;
    store(nearest, &findings(row, nearest_part));
    store(least, &findings(row, squared_distance));
    for (Index point = row; point < row + tile_rows; ++point) {
      double& level = findings(point, squared_distance);
      level = ((level * depths_[static_cast<Index>(findings(point, nearest_part))]) - 1) *
              model_.freedom;
    }
  }

  /// Multiples of the golden ratio stand in for random numbers.
  void record_draw(Index row, const Line& shares) {
    for (Index at = 0; at < vectors; ++at) {
      const Pack turns =
          hn::Mul(hn::Iota(tag, row + (at * lanes) + 1), hn::Set(tag, std::numbers::phi));
      Pack left = hn::Sub(turns, hn::Floor(turns));
      Pack drawn = hn::Set(tag, 1);
      for (Index place = 0; place < active_count_; ++place) {
        const Index part = active_[place];
        const Pack level = hn::Mul(load(&levels_(0, part), at), hn::Set(tag, depths_[part]));
        drawn = hn::IfThenElse(hn::Gt(left, hn::Zero(tag)), level, drawn);
        left = hn::NegMulAdd(shares[at], load(&ratios_(0, place), at), left);
      }
      const Pack distance = hn::Mul(hn::Sub(drawn, hn::Set(tag, 1)), hn::Set(tag, model_.freedom));
      write(hn::IfThenElse(hn::Gt(left, hn::Zero(tag)), hn::Set(tag, -1), hn::Abs(distance)), row,
            at, drawn_distance);
    }
  }

  Line record_density(Index row, const Line& best, const Line& strays, const Line& sum) {
    Line shares;
    for (Index at = 0; at < vectors; ++at) {
      shares[at] = hn::Div(hn::Set(tag, 1), sum[at]);
      write(hn::Mul(strays[at], shares[at]), row, at, stray_chance);
      write(shares[at], row, at, best_chance);
      const Pack top = hn::Add(hn::Log(tag, sum[at]), hn::Set(tag, model_.log_top));
      write(hn::NegMulAdd(hn::Set(tag, model_.exponent), hn::Log(tag, best[at]), top), row, at,
            log_density);
    }
    return shares;
  }

  HWY_INLINE void write(Pack pack, Index row, Index at, Index finding) const {
    hn::StoreU(pack, tag, &(*batch_.findings)(row + (at * lanes), finding));
  }

  void accumulate(const Tile& tile, Index row, Index part, const Line& chances) {
    double* sums = &(*batch_.sums)(0, part);
    Line pull;
    for (Index at = 0; at < vectors; ++at)
      pull[at] = hn::Mul(chances[at], load(&(*batch_.weights)[row], at));
    *sums++ += total(pull);
    const Pack height = hn::Set(tag, model_.heights[part]);
    for (Index at = 0; at < vectors; ++at)
      pull[at] = hn::Mul(pull[at], hn::Div(height, load(&levels_(0, part), at)));
    *sums++ += total(pull);
    double* products = sums + model_.width;
    for (Index column = 0; column < model_.width; ++column) {
      const Pack mean = hn::Set(tag, model_.means(column, part));
      Line gap;
      for (Index at = 0; at < vectors; ++at) gap[at] = hn::Sub(load(tile.line(column), at), mean);
      const Index last = batch_.kind == Sums::dense ? column : 0;
      store(gap, &moved_(0, last));
      for (Index at = 0; at < vectors; ++at) gap[at] = hn::Mul(gap[at], pull[at]);
      sums[column] += total(gap);
      for (Index other = 0; other <= last; ++other) *products++ += dot(gap, &moved_(0, other));
    }
  }

  using Lines = Eigen::Matrix<double, tile_rows, Eigen::Dynamic>;

  const Densities& model_;
  const Batch& batch_;
  Lines levels_;
  Lines ratios_;  ///< Of the active parts' densities to the best.
  Lines moved_;
  Vector depths_;
  std::vector<Index> active_;
  Index active_count_ = 0;
};

}  // namespace

HWY_FLATTEN void expect(const Densities& densities, const Batch& batch) {
  TileWorker worker(densities, batch);
  for (Index row = batch.first; row < batch.end; row += tile_rows) worker.run(row);
}

}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {
namespace {

/// The columns of an upper triangle one after another, or a diagonal as it is.
void pack_whitener(const Matrix& whitener, double* out) {
  if (!is_dense(whitener)) return void(std::copy_n(whitener.data(), whitener.size(), out));
  for (Index column = 0; column < whitener.cols(); ++column)
    out = std::copy_n(&whitener(0, column), column + 1, out);
}

}  // namespace

Densities::Densities(const Mixture& mixture, double depth)
    : width(mixture.width()),
      parts(mixture.size()),
      exponent(mixture.tails.exponent()),
      freedom(mixture.tails.freedom()),
      cutoff(std::exp(depth / exponent)),
      heights(parts),
      means(width, parts),
      offsets(width, parts) {
  const bool dense = is_dense(mixture.form(0).covariance());
  const Index triangle = width * (width + 1) / 2;
  if (dense && mixture.forms.size() == 1) {
    shared.resize(triangle);
    pack_whitener(mixture.form(0).whitener(), shared.data());
  }
  const Matrix& first = mixture.form(0).whitener();
  const bool round = shared.size() > 0 || width == 1 ||
                     (mixture.forms.size() == 1 && (first.array() == first(0, 0)).all());
  const Index own_factors = dense ? triangle : width;
  factors.setOnes(round ? 1 : own_factors, parts);
  for (Index part = 0; part < parts; ++part) {
    const Part& own = mixture.parts[part];
    const Matrix& whitener = mixture.form(part).whitener();
    if (shared.size() == 0)
      pack_whitener(round ? whitener.topRows(1) : whitener, &factors(0, part));
    if (dense) {
      offsets.col(part) = -whitener.transpose().lazyProduct(own.mean);
    } else {
      offsets.col(part) = round ? -own.mean : Vector(-whitener.cwiseProduct(own.mean));
    }
    factors.col(part) /= std::sqrt(own.scale);
    if (!round) offsets.col(part) /= std::sqrt(own.scale);
    means.col(part) = own.mean;
    heights[part] = std::log(own.weight) - (mixture.log_determinant(part) / 2);
  }
  const double top = heights.maxCoeff();
  heights = ((top - heights.array()) / exponent).min(600).exp();
  log_top = top + mixture.tails.log_peak(width);
  background = std::exp(std::clamp(
      (log_top + mixture.log_volume - std::log(mixture.background)) / exponent, -600.0, 700.0));
}

Index sum_count(Sums kind, Index width) {
  return 2 + width + (kind == Sums::dense ? width * (width + 1) / 2 : width);
}

HWY_EXPORT(expect);

void expect(const Densities& densities, const Batch& batch) {
  HWY_DYNAMIC_DISPATCH(expect)(densities, batch);
}

}  // namespace planted
#endif

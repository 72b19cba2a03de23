#include "planted/simulate_mixture.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/dense.hpp"
#include "core/job.hpp"
#include "core/monitor.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/require.hpp"
#include "core/require_memory.hpp"

namespace planted {
namespace {

/// Separate sequences, so that one family's draws do not move another's.
enum class MixtureDraw : std::uint32_t { centers, shapes, order, clumps, noise, first_piece };

RandomKey mixture_key(std::uint64_t seed, MixtureDraw draw, Index piece = 0) {
  return {seed, Purpose::planted_clusters,
          static_cast<std::uint32_t>(static_cast<Index>(draw) + piece)};
}

Matrix normal_columns(RandomKey key, Index rows, Index first, Index count) {
  Eigen::MatrixXf draws(rows, count);
  fill_normal(key, first * rows, {draws.data(), static_cast<std::size_t>(draws.size())});
  return draws.cast<double>();
}

/// From 1 to the ratio, in equal factors.
Vector geometric_steps(Index count, double ratio) {
  return Vector::NullaryExpr(count, [&](Index step) {
    return std::pow(ratio, static_cast<double>(step) / std::max<double>(1, count - 1));
  });
}

SimulateMixtureOptions checked_mixture(SimulateMixtureOptions options) {
  const auto within = [](std::string_view name, double value, double least, double most) {
    require(value >= least && value <= most, "{} is {}; it must be from {} to {}", name, value,
            least, most);
  };
  within("n", options.n, 1, 2e9);
  within("d", options.d, 1, options.elongation > 1 ? 2000 : 1e6);
  within("k", options.k, 1, std::min<Index>(options.n, 10'000));
  within("the separation", options.separation, 0, 1e9);
  within("the pancakes' width", options.pancakes, 1, 1e6);
  within("the elongation", options.elongation, 1, 1e6);
  within("the skew", options.skew, 0, 2);
  within("the number of degrees of freedom", options.student_t.value_or(1), 1, 1e6);
  within("the size ratio", options.size_ratio, 1, 1e9);
  within("the scale ratio", options.scale_ratio, 1, 1e6);
  within("the unit ratio", options.unit_ratio, 1, 1e12);
  within("the offset", options.offset, -1e30, 1e30);
  within("the share of outliers", options.outliers, 0, 1);
  within("the number of clumps", options.clumps, 0, 10'000);
  within("the share of missing cells", options.missing, 0, 1);
  const double entries =
      static_cast<double>(options.d) *
      static_cast<double>(options.n + (4 * options.k) + options.clumps +
                          (options.elongation > 1 ? 2 * options.k * options.d : 0));
  const double bytes = (entries * (options.precision == Precision::float32 ? 4 : 8)) +
                       (4.0 * static_cast<double>(options.n));
  require_memory(bytes, "this needs");

  const bool fits_simplex = options.k <= options.d + 1;
  if (options.layout == CenterLayout::automatic) {
    const CenterLayout spread = fits_simplex ? CenterLayout::simplex : CenterLayout::grid;
    options.layout = options.pancakes > 1 ? CenterLayout::line : spread;
  }
  require(options.layout != CenterLayout::simplex || fits_simplex,
          "a simplex of {} centres needs d to be at least {}, not {}", options.k, options.k - 1,
          options.d);
  require(options.layout == CenterLayout::line || options.pancakes == 1,
          "pancakes need their centres on a line");
  require(options.clumps == 0 || options.outliers > 0, "clumps need a share of outliers");
  options.control.on_progress = {};
  return options;
}

/// Every cluster gets a point, and the rest go by weight.
std::vector<Index> simulated_sizes(Index inliers, Index k, double ratio) {
  require(inliers >= k, "the outliers leave {} points for {} clusters", inliers, k);
  const Vector weights = geometric_steps(k, ratio);
  std::vector<Index> sizes;
  for (Index cluster = 0; cluster < k; ++cluster) {
    const double share = weights[cluster] / weights.tail(k - cluster).sum();
    sizes.push_back(std::max<Index>(1, std::llround(share * static_cast<double>(inliers))));
    inliers -= sizes.back();
  }
  return sizes;
}

/// Darts in a cube that grows whenever one lands within 1 of another.
Matrix scattered_centers(Index d, Index k, RandomStream random, Monitor& monitor) {
  Matrix centers(d, k);
  double side = 1 / std::sqrt(d);
  double least = INFINITY;
  for (Index placed = 0; placed < k;) {
    monitor.throw_if_cancelled();
    for (double& entry : centers.col(placed)) entry = side * (random.uniform() - 0.5);
    const double nearest = placed == 0 ? INFINITY
                                       : (centers.leftCols(placed).colwise() - centers.col(placed))
                                             .colwise()
                                             .norm()
                                             .minCoeff();
    if (nearest < 1) {
      side *= 1 + (0.05 / static_cast<double>(k));
    } else {
      least = std::min(least, nearest);
      ++placed;
    }
  }
  return centers / least;
}

/// Columns whose least distance is 1.
Matrix unit_centers(const SimulateMixtureOptions& options, const Vector& axis, Monitor& monitor) {
  const Index k = options.k;
  Matrix centers = Matrix::Zero(options.d, k);
  if (options.layout == CenterLayout::line)
    return axis * Vector::LinSpaced(k, 0, k - 1).transpose();
  if (options.layout == CenterLayout::random) {
    return scattered_centers(
        options.d, k, RandomStream(mixture_key(options.seed, MixtureDraw::centers)), monitor);
  }
  if (options.layout == CenterLayout::simplex) {
    // Each vertex stands above the middle of those before it.
    for (Index vertex = 1; vertex < k; ++vertex) {
      const double height =
          std::sqrt(static_cast<double>(vertex + 1) / static_cast<double>(2 * vertex));
      centers(vertex - 1, vertex) = height;
      centers.row(vertex - 1)
          .tail(k - 1 - vertex)
          .setConstant(height / static_cast<double>(vertex + 1));
    }
    return centers;
  }
  Index side = 2;
  while (std::pow(side, options.d) < static_cast<double>(k)) ++side;
  for (Index cluster = 0; cluster < k; ++cluster) {
    for (Index rest = cluster, row = 0; rest > 0; rest /= side)
      centers(row++, cluster) = static_cast<double>(rest % side);
  }
  return centers;
}

/// Cheng's rejection method (1977).
double draw_gamma(double shape, RandomStream& random) {
  const double steepness = shape < 1 ? shape : std::sqrt((2 * shape) - 1);
  while (true) {
    const double first = random.uniform();
    const double log_ratio = std::log(first / (1 - first)) / steepness;
    const double draw = shape * std::exp(log_ratio);
    const double log_chance = shape + ((shape + steepness) * log_ratio) - draw;
    if (std::log(4 * first * first * random.uniform()) < log_chance) return draw;
  }
}

class MixtureSampler {
 public:
  MixtureSampler(const SimulateMixtureOptions& options, Monitor& monitor)
      : options_(options),
        axis_(normal_columns(key(MixtureDraw::centers), options.d, 0, 1).normalized()),
        centers_(options.separation * unit_centers(options, axis_, monitor)),
        scales_(geometric_steps(options.k, options.scale_ratio)),
        units_(geometric_steps(options.d, options.unit_ratio)) {
    const Index d = options.d;
    centers_.colwise() -= Vector(centers_.rowwise().mean());
    for (Index cluster = 0; options.elongation > 1 && cluster < options.k; ++cluster) {
      monitor.throw_if_cancelled();
      // The eigenvectors of a Gaussian symmetric matrix point in uniformly random directions.
      const Matrix draws = normal_columns(key(MixtureDraw::shapes), d, cluster * d, d);
      shapes_.emplace_back(eigenpairs(draws + draws.transpose()).vectors *
                           geometric_steps(d, options.elongation).asDiagonal());
    }
    const double widest = options.pancakes * options.elongation * scales_.maxCoeff();
    box_ = centers_.cwiseAbs().rowwise().maxCoeff().array() + (8 * widest);
    const double far = centers_.colwise().norm().maxCoeff() + (2 * widest * (std::sqrt(d) + 4));
    clumps_ =
        far * normal_columns(key(MixtureDraw::clumps), d, 0, options.clumps).colwise().normalized();
  }

  [[nodiscard]] std::vector<double> center(Index cluster) const {
    const Vector placed = (centers_.col(cluster).array() * units_.array()) + options_.offset;
    return {placed.begin(), placed.end()};
  }

  template <class Entry>
  Tensor draw(std::span<const int> labels, Monitor& monitor) const {
    const Index d = options_.d;
    const Index grain = divide_up(1 << 14, d);
    const auto entries = allocate_buffer<Entry>(options_.n * d);
    parallel_ranges(options_.n, grain, [&](Index begin, Index end) {
      if (monitor.should_stop()) throw Cancelled();
      RandomStream random(mixture_key(options_.seed, MixtureDraw::first_piece, begin / grain));
      Matrix points = normal_columns(key(MixtureDraw::noise), d, begin, end - begin);
      for (Index row = begin; row < end; ++row) place(points.col(row - begin), labels[row], random);
      points = (points.array().colwise() * units_.array()) + options_.offset;
      require(points.cwiseAbs().maxCoeff() <= std::numeric_limits<Entry>::max(),
              "the points are too large for float32");
      for (Index row = 0; options_.missing > 0 && row < points.cols(); ++row)
        erase_cells(points.col(row), random);
      Eigen::Map<Eigen::MatrixX<Entry>>(entries.get() + (begin * d), d, end - begin) =
          points.cast<Entry>();
      monitor.advance(static_cast<double>(end - begin));
    });
    return {{entries.get(), {options_.n, d}}, entries};
  }

 private:
  [[nodiscard]] RandomKey key(MixtureDraw draw) const { return mixture_key(options_.seed, draw); }

  /// Turns Gaussian noise into a point with this label.
  void place(Eigen::Ref<Vector> point, int label, RandomStream& random) const {
    if (label < 0 && options_.clumps > 0) {
      point += clumps_.col(random.below(options_.clumps));
    } else if (label < 0) {
      for (Index row = 0; row < point.size(); ++row)
        point[row] = box_[row] * ((2 * random.uniform()) - 1);
    } else {
      if (const double skew = options_.skew; skew > 1e-100) {
        point = ((skew * point.array()) - (skew * skew / 2)).expm1() /
                std::sqrt(std::expm1(skew * skew));
      }
      if (!shapes_.empty()) point = shapes_[label] * point;
      if (const double width = options_.pancakes; width > 1)
        point = (width * point) - ((width - 1) * axis_.dot(point) * axis_);
      const double half = options_.student_t.value_or(0) / 2;
      const double stretch = half > 0 ? std::sqrt(half / draw_gamma(half, random)) : 1;
      point = centers_.col(label) + (scales_[label] * stretch * point);
    }
  }

  void erase_cells(Eigen::Ref<Vector> point, RandomStream& random) const {
    const Index spare = random.below(point.size());
    const double kept = point[spare];
    for (double& entry : point) entry = random.uniform() < options_.missing ? NAN : entry;
    if (point.array().isNaN().all()) point[spare] = kept;
  }

  SimulateMixtureOptions options_;
  Vector axis_;  ///< Of the line of centres.
  Matrix centers_;
  Vector scales_;
  Vector units_;
  std::vector<Matrix> shapes_;
  Vector box_;  ///< Half the sides of the box that scattered outliers fill.
  Matrix clumps_;
};

std::vector<int> shuffled_labels(const SimulatedMixture& mixture, Monitor& monitor) {
  std::vector<int> labels(mixture.outliers, -1);
  labels.reserve(mixture.settings.n);
  for (int label = 0; const Index size : mixture.sizes) labels.insert(labels.end(), size, label++);
  RandomStream random(mixture_key(mixture.settings.seed, MixtureDraw::order));
  for (Index row = 1; row < std::ssize(labels); ++row) {
    if (row % 65536 == 0) monitor.throw_if_cancelled();
    std::swap(labels[row], labels[random.below(row + 1)]);
  }
  return labels;
}

}  // namespace

SimulatedMixture simulate_mixture(const SimulateMixtureOptions& options) {
  Monitor monitor(options.control);
  SimulatedMixture result{.settings = checked_mixture(options)};
  result.outliers = std::llround(options.outliers * static_cast<double>(options.n));
  result.sizes = simulated_sizes(options.n - result.outliers, options.k, options.size_ratio);
  const SerialBlas serial;
  monitor.begin_stage("simulating", std::log(options.n));
  const bool finished = run_cancellable(options.control.threads, [&] {
    const MixtureSampler sampler(result.settings, monitor);
    for (Index cluster = 0; cluster < options.k; ++cluster)
      result.centers.push_back(sampler.center(cluster));
    result.labels = shuffled_labels(result, monitor);
    result.points = options.precision == Precision::float32
                        ? sampler.draw<float>(result.labels, monitor)
                        : sampler.draw<double>(result.labels, monitor);
  });
  if (!finished) result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted

#include "detect/best_polynomial.hpp"

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "core/distributions.hpp"
#include "core/parallel.hpp"
#include "detect/hermite_kernel.hpp"
#include "limits/logarithms.hpp"
#include "limits/low_degree.hpp"
#include "tensor/fibres.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

double multisets_of(Index indices, int order) {
  return std::exp(log_choose(indices + order - 1, order));
}

/// It does not depend on the number of simulations, so that neither does the statistic.
Index default_samples(const SpikeProblem& problem) {
  constexpr double affordable_rows = 1e7;
  constexpr double rows_of_overhead = 16;
  const double rows = multisets_of(problem.k[0], problem.order) + rows_of_overhead;
  return static_cast<Index>(std::ceil(affordable_rows / rows));
}

/// Several arrays side by side, each as the coefficients of <Y, x^p> in x, with a row per monomial.
/// Array 0 is the data, and the others are noise.
class ArrayBatch {
 public:
  ArrayBatch(const NormalCube& cube, Index arrays)
      : cube_(&cube), multisets_(cube.side(), cube.order()) {
    constexpr Index most_entries = Index{1} << 25U;
    const Index rows = multisets_.count(cube.order());
    const Index widest = std::clamp<Index>(most_entries / rows, 16, 256);
    table_ = Fibres::allocate<float>(rows, divide_up(arrays, divide_up(arrays, widest)));
  }

  [[nodiscard]] Index width() const { return table_.length(); }

  /// A monomial whose cells are all missing keeps its noise.
  void load(Index first_array, std::uint64_t seed, Monitor& monitor) {
    constexpr Index grain = 2048;
    parallel_ranges(table_.rows(), grain, [&](Index begin, Index end) {
      if (monitor.should_stop()) return;
      RandomStream ties(cube_->key(seed, 1 + (begin / grain)));
      fill_normal(cube_->key(seed, 0), (first_array * table_.rows()) + (begin * width()),
                  {table_.row<float>(begin), table_.row<float>(end)});
      Cell cell = multisets_.unrank(cube_->order(), begin);
      const auto multiset = std::span(cell).first(cube_->order());
      for (Index number = begin; number < end; ++number, Multisets::advance(multiset)) {
        const std::span row(table_.row<float>(number), width());
        const OrbitSum data = first_array == 0 ? cube_->orbit(cell, ties) : OrbitSum{};
        if (data.cells > 0) row[0] = static_cast<float>(data.sum / std::sqrt(data.cells));
        const auto deviation = static_cast<float>(std::sqrt(orderings(multiset)));
        for (float& entry : row) entry *= deviation;
      }
    });
  }

  /// Writes each array's <Y, signs^p>.
  void contract(const Factor& signs, std::vector<WeightedRow>& rows, float* out) const {
    rows.clear();
    list_rows(signs, 0, 0, {0, 1}, rows);
    table_.add_rows(rows, nullptr, 0, out);
  }

 private:
  void list_rows(const Factor& signs, int size, std::size_t from, WeightedRow start,
                 std::vector<WeightedRow>& rows) const {
    for (std::size_t at = from; at < signs.support.size(); ++at) {
      const WeightedRow longer{start.row + multisets_.term(size, signs.support[at]),
                               start.weight * static_cast<float>(signs.weights[at])};
      size + 1 == cube_->order() ? rows.push_back(longer)
                                 : list_rows(signs, size + 1, at, longer, rows);
    }
  }

  const NormalCube* cube_;
  Multisets multisets_;
  Fibres table_;
};

/// Of the terms of each parity, for each array of a batch.
struct ParitySums {
  explicit ParitySums(Index width) : even(width + vector_padding), odd(even) {}

  std::vector<double> even;
  std::vector<double> odd;
};

/// The series is that of a vector with k non-zeros.
ParitySums sum_over_prior(const ArrayBatch& batch, const PriorVectors& vectors,
                          const SpikeProblem& problem, const HermiteSeries& usual,
                          Monitor& monitor) {
  constexpr Index most_tasks = 128;
  const Index grain = divide_up(vectors.count(), most_tasks);
  std::vector<ParitySums> parts(most_tasks, ParitySums(batch.width()));
  parallel_ranges(vectors.count(), grain, [&](Index begin, Index end) {
    ParitySums& sums = parts[begin / grain];
    std::vector<float> values = padded_vector(batch.width());
    std::vector<WeightedRow> rows;
    Index visited = 0;
    vectors.for_each(begin, end, [&](const Factor& signs, double weight) {
      if (visited++ % 64 == 0 && monitor.should_stop()) return false;
      batch.contract(signs, rows, values.data());
      const double length = static_cast<double>(signs.support.size()) / problem.k[0];
      HermiteSeries series = usual;
      series.weight = weight;
      series.squared_strength *= std::pow(length, problem.order);
      add_hermite_terms(series, values.data(), batch.width(), sums.even.data(), sums.odd.data());
      return true;
    });
    monitor.advance(static_cast<double>((end - begin) * batch.width()));
  });
  ParitySums total(batch.width());
  for (const ParitySums& part : parts) {
    std::ranges::transform(total.even, part.even, total.even.begin(), std::plus());
    std::ranges::transform(total.odd, part.odd, total.odd.begin(), std::plus());
  }
  return total;
}

}  // namespace

PolynomialTest::PolynomialTest(const SpikeProblem& problem, const DetectOptions& options)
    : problem_(problem),
      options_(&options),
      vectors_(problem.sizes[0], problem.k[0], options.prior,
               options.samples.value_or(default_samples(problem)), options.seed) {
  Monitor unlimited({});
  const LowDegreeNorm norm(problem, options.prior, options.degree, unlimited);
  const double snr = options.snr ? *options.snr : norm.threshold();
  polynomial_ = {.snr = snr,
                 .log_advantage = norm.log_advantage(snr),
                 .vectors = vectors_.count(),
                 .exact = vectors_.exact()};
}

// One vector's term of degree d has variance snr^2d / d!.
bool PolynomialTest::worthwhile() const {
  constexpr double most_monomials = 5e5;
  const int step = problem_.strength_has_sign() ? 1 : 2;
  double log_variance = log_of_zero;
  for (int d = step; d <= options_->degree; d += step)
    log_variance = log_add(log_variance, (2 * d * std::log(polynomial_.snr)) - log_gamma(d + 1));
  return multisets_of(problem_.sizes[0], problem_.order) <= most_monomials &&
         (vectors_.exact() ||
          log_variance - std::log(vectors_.count()) <= polynomial_.log_advantage);
}

std::optional<TestOutcome> PolynomialTest::run(const NormalCube& cube, Monitor& monitor) const {
  const Index arrays = Index{options_->simulations} + 1;
  const double snr = polynomial_.snr;
  const HermiteSeries series{.degree = options_->degree,
                             .weight = 1,
                             .gain = snr / std::sqrt(problem_.volume(problem_.k)),
                             .squared_strength = snr * snr};
  monitor.begin_stage("polynomial", std::log(vectors_.count()) + std::log(arrays));
  ArrayBatch batch(cube, arrays);
  std::vector<double> values;
  while (std::ssize(values) < arrays) {
    batch.load(std::ssize(values), options_->seed, monitor);
    const ParitySums sums = sum_over_prior(batch, vectors_, problem_, series, monitor);
    if (monitor.should_stop()) return {};
    // The odd terms follow the sign of the strength. At odd order x and -x cancel them.
    for (Index column = 0; column < batch.width(); ++column) {
      const double odd = problem_.strength_has_sign() ? problem_.merit(sums.odd[column]) : 0;
      values.push_back(sums.even[column] + odd);
    }
  }
  values.resize(arrays);
  const auto as_large = std::ranges::count_if(values, [&](double v) { return v >= values[0]; });
  return TestOutcome{.test = DetectionTest::polynomial,
                     .statistic = values[0],
                     .significance = cube.significance(std::log(as_large) - std::log(arrays)),
                     .polynomial = polynomial_};
}

}  // namespace planted

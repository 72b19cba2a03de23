#include "planted/simulate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/buffer.hpp"
#include "core/job.hpp"
#include "core/monitor.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/require.hpp"
#include "spike/problem.hpp"
#include "tensor/geometry.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

/// The indices of a factor that a spike does not share with the one before. A dense mode has none.
Index fresh_indices(const SpikeProblem& problem, int factor, Index overlap) {
  return problem.k[factor] == problem.sizes[factor] ? 0 : problem.k[factor] - overlap;
}

void check_options(const SimulateTensorOptions& options, const SpikeProblem& problem) {
  const double limit = options.precision == Precision::float32 ? 1e37 : 1e280;
  require(options.sigma >= 0 && options.sigma <= limit, "sigma is {}; it must be between 0 and {}",
          options.sigma, limit);
  double total = 0;
  for (const double strength : options.strengths) total += std::abs(strength);
  require(total <= limit, "the strengths total {}; they must be finite and at most {}", total,
          limit);
  require(options.flatness >= 1 && options.flatness <= 1e6,
          "flatness is {}; it must be between 1 and 1e6", options.flatness);
  require(problem.symmetric() || !options.symmetric_noise,
          "symmetric noise needs the symmetric model");
  const Index spikes = std::ssize(options.strengths);
  for (int factor = 0; factor < problem.factors(); ++factor) {
    const Index k = problem.k[factor];
    require(options.overlap >= 0 && options.overlap <= k,
            "overlap is {}; it must be between 0 and k, {}", options.overlap, k);
    const Index step = fresh_indices(problem, factor, options.overlap);
    require(step == 0 || spikes - 1 <= (problem.sizes[factor] - k) / step,
            "{} spikes of size {} with overlap {} do not fit in a mode of {}", spikes, k,
            options.overlap, problem.sizes[factor]);
  }
}

/// Log-uniform magnitudes in [1/A, A], rescaled and clipped to that range so that their mean square
/// is 1. Normalising alone would push some out of the range.
std::vector<double> draw_magnitudes(Index count, double flatness, RandomStream& random) {
  std::vector<double> drawn(count);
  for (double& magnitude : drawn) magnitude = std::pow(flatness, (2 * random.uniform()) - 1);
  std::vector<double> clipped(count);
  double low = 1 / (flatness * flatness);
  double high = flatness * flatness;
  for (int halving = 0; halving < 64; ++halving) {
    const double scale = std::sqrt(low * high);
    double squares = 0;
    for (Index at = 0; at < count; ++at) {
      clipped[at] = std::clamp(scale * drawn[at], 1 / flatness, flatness);
      squares += clipped[at] * clipped[at];
    }
    (squares < static_cast<double>(count) ? low : high) = scale;
  }
  return clipped;
}

std::vector<Spike> draw_spikes(const SimulateTensorOptions& options, const SpikeProblem& problem) {
  RandomStream random({.seed = options.seed, .purpose = Purpose::planted_spikes});
  std::vector<Spike> spikes;
  spikes.reserve(options.strengths.size());
  for (const double strength : options.strengths) spikes.push_back({strength, {}});
  for (int factor = 0; factor < problem.factors() && !spikes.empty(); ++factor) {
    const Index k = problem.k[factor];
    const Index step = fresh_indices(problem, factor, options.overlap);
    const auto indices =
        random.distinct(k + (step * (std::ssize(spikes) - 1)), problem.sizes[factor]);
    for (Index spike = 0; spike < std::ssize(spikes); ++spike) {
      const auto first = indices.begin() + (spike * step);
      Factor drawn{{first, first + k}, draw_magnitudes(k, options.flatness, random)};
      std::ranges::sort(drawn.support);
      for (double& weight : drawn.weights) weight *= options.random_signs ? random.sign() : 1;
      normalise(drawn.weights);
      spikes[spike].modes.push_back(std::move(drawn));
    }
  }
  for (Spike& spike : spikes) make_canonical(spike, problem);
  return spikes;
}

template <class Entry>
class Painter {
 public:
  Painter(const Shape& shape, Monitor& monitor)
      : geometry_(shape, Layout::c),
        entries_(allocate_buffer<Entry>(geometry_.cells())),
        monitor_(&monitor) {}

  Tensor paint(const SimulateTensorOptions& options, std::span<const Spike> spikes) {
    monitor_->begin_stage("simulating", std::log(geometry_.cells()));
    draw_noise(options.sigma, options.seed);
    for (const Spike& spike : spikes) {
      for_each_cell(spike.modes, geometry_.order(), no_mode, [&](const Cell& cell, double weight) {
        at(cell) = static_cast<Entry>(at(cell) + (spike.strength * weight));
      });
    }
    if (options.symmetric_noise) average_orders();
    return {{static_cast<const Entry*>(entries_.get()), geometry_.shape()}, entries_};
  }

 private:
  Entry& at(const Cell& cell) { return entries_.get()[geometry_.offset(cell)]; }

  void stop_if_asked() {
    if (monitor_->should_stop()) throw Cancelled();
  }

  void draw_noise(double sigma, std::uint64_t seed) {
    constexpr Index piece_size = 8192;
    parallel_ranges(geometry_.cells(), piece_size, [&](Index begin, Index end) {
      stop_if_asked();
      std::array<float, piece_size> buffer;
      const auto draws = std::span(buffer).first(end - begin);
      fill_normal({.seed = seed, .purpose = Purpose::planted_noise}, begin, draws);
      // Adding zero turns the -0 of a noiseless array into 0.
      std::ranges::transform(draws, entries_.get() + begin,
                             [&](float draw) { return static_cast<Entry>((sigma * draw) + 0.0); });
      monitor_->advance(static_cast<double>(end - begin));
    });
  }

  void average_orders() {
    const int order = geometry_.order();
    const Multisets multisets(geometry_.shape()[0], order);
    parallel_ranges(multisets.count(order), 4096, [&](Index begin, Index end) {
      stop_if_asked();
      Cell cell = multisets.unrank(order, begin);
      const auto indices = std::span(cell).first(order);
      for (Index rank = begin; rank < end; ++rank, Multisets::advance(indices)) {
        double sum = 0;
        for_each_order(indices, [&] { sum += at(cell); });
        const auto mean = static_cast<Entry>(sum / static_cast<double>(orderings(indices)));
        for_each_order(indices, [&] { at(cell) = mean; });
      }
    });
  }

  Geometry geometry_;
  std::shared_ptr<Entry> entries_;
  Monitor* monitor_;
};

}  // namespace

SimulatedTensor simulate_tensor(const SimulateTensorOptions& options) {
  Monitor monitor(options.control);
  const SpikeProblem problem = make_problem(options.shape, options.k, options.model);
  check_options(options, problem);
  SimulatedTensor result{
      .tensor = {}, .truth = {options.shape, draw_spikes(options, problem)}, .settings = options};
  result.settings.model = problem.model();
  result.settings.k = problem.k;
  result.settings.control.on_progress = {};
  const bool finished = run_cancellable(options.control.threads, [&] {
    const std::vector<Spike>& spikes = result.truth.components;
    result.tensor = options.precision == Precision::float32
                        ? Painter<float>(options.shape, monitor).paint(options, spikes)
                        : Painter<double>(options.shape, monitor).paint(options, spikes);
  });
  if (!finished) result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted

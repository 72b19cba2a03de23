#include "planted/simulate_samples.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/job.hpp"
#include "core/monitor.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/require.hpp"
#include "spike/problem.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

void check_sample_options(const SimulateSamplesOptions& options) {
  require(options.n >= 1 && options.d >= 1, "n is {} and d is {}; both must be positive", options.n,
          options.d);
  check_shape({options.n, options.d});
  require(options.k >= 1 && options.k <= options.d, "k is {}; it must be between 1 and d, {}",
          options.k, options.d);
  require(std::ssize(options.strengths) <= options.d / options.k,
          "{} spikes of {} variables do not fit in {}", options.strengths.size(), options.k,
          options.d);
  for (const double strength : options.strengths) {
    require(strength >= 0 && strength <= 1e60, "a strength is {}; it must be between 0 and 1e60",
            strength);
  }
}

/// The directions are drawn as the long factors of a thin matrix's spikes.
std::vector<Spike> draw_directions(const SimulateSamplesOptions& options) {
  const std::size_t count = options.strengths.size();
  SimulateTensorOptions thin;
  thin.shape = {std::max<Index>(std::ssize(options.strengths), 1), options.d};
  thin.k = {1, options.k};
  thin.strengths.assign(count, 1);
  thin.flatness = options.flatness;
  thin.seed = options.seed;
  thin.control.threads = 1;
  std::vector<Spike> spikes = simulate_tensor(thin).truth.components;
  for (std::size_t number = 0; number < count; ++number) {
    spikes[number] = {options.strengths[number], {spikes[number].modes[1]}};
    make_canonical(spikes[number], {.order = 2, .sizes = {options.d}, .k = {options.k}});
  }
  return spikes;
}

/// A sample is noise, plus sqrt(strength) times a normal number times each direction.
template <class Entry>
Tensor draw_samples(const SimulateSamplesOptions& options, std::span<const Spike> spikes,
                    Monitor& monitor) {
  const Index d = options.d;
  const auto entries = allocate_buffer<Entry>(options.n * d);
  monitor.begin_stage("simulating", std::log(options.n));
  parallel_ranges(options.n, divide_up(1 << 14, d), [&](Index begin, Index end) {
    if (monitor.should_stop()) throw Cancelled();
    Entry* rows = entries.get() + (begin * d);
    RandomKey key{.seed = options.seed, .purpose = Purpose::planted_samples};
    std::vector<float> draws((end - begin) * d);
    fill_normal(key, begin * d, draws);
    std::ranges::copy(draws, rows);
    draws.resize(end - begin);
    for (const auto& [strength, modes] : spikes) {
      ++key.task;
      fill_normal(key, begin, draws);
      for (Index at = 0; at < options.k; ++at) {
        const double loading = std::sqrt(strength) * modes[0].weights[at];
        for (Index row = 0; row < end - begin; ++row)
          rows[(row * d) + modes[0].support[at]] += static_cast<Entry>(loading * draws[row]);
      }
    }
    monitor.advance(static_cast<double>(end - begin));
  });
  return {{static_cast<const Entry*>(entries.get()), {options.n, d}}, entries};
}

}  // namespace

SimulatedSamples simulate_samples(const SimulateSamplesOptions& options) {
  Monitor monitor(options.control);
  check_sample_options(options);
  SimulatedSamples result{.samples = {},
                          .truth = {{options.d, options.d}, draw_directions(options)},
                          .settings = options};
  result.settings.control.on_progress = {};
  const auto draw =
      options.precision == Precision::float32 ? draw_samples<float> : draw_samples<double>;
  const bool finished = run_cancellable(options.control.threads, [&] {
    result.samples = draw(options, result.truth.components, monitor);
  });
  if (!finished) result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted

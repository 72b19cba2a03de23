#include "spike/pursuit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/require.hpp"
#include "spike/beam_method.hpp"
#include "spike/resampling.hpp"
#include "spike/settings.hpp"
#include "spike/size_search.hpp"

namespace planted {
namespace {

/// Whether a spike is no more than the error in those whose blocks it lies in.
bool is_rounding(const Spike& spike, std::span<const Spike> found, int order) {
  constexpr double precision = 1e-6;
  double error = 0;
  for (const Spike& other : found) {
    double inside = 1;
    for (int mode = 0; mode < order; ++mode) {
      const Factor& factor = factor_of(spike.modes, mode);
      double squares = 0;
      for (const Index index : factor_of(other.modes, mode).support) {
        squares += std::pow(weight_at(factor, index), 2);
      }
      inside *= squares;
    }
    error += precision * std::abs(other.strength) * std::sqrt(inside);
  }
  return std::abs(spike.strength) <= error;
}

/// Whether the spikes largely cancel each other. Least squares can then make them grow without end,
/// and none means anything alone.
bool cancel_out(std::span<const Spike> spikes, int order) {
  const double unit = spikes[0].strength;
  double apart = 0;
  double together = 0;
  for (const Spike& first : spikes) {
    apart += std::pow(first.strength / unit, 2);
    for (const Spike& second : spikes) {
      together += (first.strength / unit) * (second.strength / unit) * alignment(first.modes, second.modes, order);
    }
  }
  if (std::getenv("TRACE")) fmt::print(stderr, "cancel {}\n", apart / together);
  return apart > 2 * together;
}

class Pursuit {
 public:
  Pursuit(Decomposer& decomposer, const RecoverOptions& settings, Monitor& monitor)
      : decomposer_(&decomposer),
        settings_(&settings),
        monitor_(&monitor),
        resampler_(settings, decomposer.judge(), decomposer.contraction_variance(), monitor),
        supports_(settings.k.empty() ? Supports::resized : Supports::overlapping) {}

  void run(RecoverResult& result) {
    if (decomposer_->structured()) first_scatter_ = scatter_ = decomposer_->scatter();
    std::optional<Ending> ending;
    while (!ending) {
      ending = step(result.next);
      decomposer_->report(result, false);
    }
    result.ending = *ending;
    monitor_->finish_regardless();
    decomposer_->review(supports_);
    decomposer_->report(result, true);
  }

 private:
  /// Adds a component, or says why not.
  std::optional<Ending> step(std::optional<Significance>& left_out) {
    const std::span<const Spike> found = decomposer_->spikes();
    if (std::ssize(found) == settings_->components) return Ending::count;
    if (!found.empty() && monitor_->should_stop()) return Ending::stopped;
    if (!settings_->components && std::ssize(found) == most_automatic_components) return Ending::limit;

    const Finding finding = settings_->test == SignificanceTest::bound ? find_and_bound() : resample();
    if (!settings_->components) {
      if (is_rounding(finding.component, found, decomposer_->models()[0].order)) return Ending::explained;
      if (!significant(finding)) {
        left_out = finding.component.significance;
        return monitor_->should_stop() ? Ending::stopped : Ending::not_significant;
      }
    }
    decomposer_->accept(finding, supports_);
    if (settings_->components || !was_minor(finding)) return {};
    decomposer_->take_back();
    left_out = finding.component.significance;
    return Ending::minor;
  }

  [[nodiscard]] bool significant(const Finding& finding) const {
    return finding.component.significance.log_p_value <= std::log(settings_->alpha) + 1e-12;
  }

  /// What a few components leave of a structured array is seldom independent noise, and so nearly
  /// anything in it is significant. Unless it looks like noise, a component must also matter.
  bool was_minor(const Finding& finding) {
    constexpr double least_share = 0.01;
    if (!decomposer_->structured()) return false;
    const double before = std::pow(scatter_ / first_scatter_, 2);
    scatter_ = decomposer_->scatter();
    const double gain = before - std::pow(scatter_ / first_scatter_, 2);
    if (std::getenv("TRACE")) fmt::print(stderr, "gain {} before {} wide {} bulk {} whit {}\n", gain, before, finding.noise.dependence.widespread, finding.noise.gaussian_bulk, finding.noise.standard.whitens());
    const bool in_noise = !finding.noise.dependence.widespread && finding.noise.gaussian_bulk;
    const std::span<const Spike> found = decomposer_->spikes();
    return found.size() > 1 && !in_noise &&
           (cancel_out(found, decomposer_->models()[0].order) || gain < std::min(least_share, before / 2));
  }

  [[nodiscard]] Spike search(const Residual& field, double sigma, double effort) const {
    // A search of every size ends each run, and would otherwise take most of its time.
    if (settings_->k.empty()) effort *= decomposer_->spikes().empty() ? 0.6 : 0.18;
    const BeamSettings beam{.sigma = sigma * std::sqrt(decomposer_->known_share()),
                            .effort = effort * settings_->effort,
                            .seed = settings_->seed};
    // What overlapping symmetric spikes leave of each other can suit the general model a little better.
    const double general_lead = decomposer_->spikes().empty() ? 1 : 1.2;
    Spike spike = settings_->k.empty()
                      ? find_any_size(field, decomposer_->models(), general_lead, beam, *monitor_)
                      : find_by_beam(field, decomposer_->models()[0], beam, *monitor_);
    if (monitor_->cancelled()) monitor_->finish_regardless();
    return spike;
  }

  [[nodiscard]] Finding search_workspace(bool tamed, double effort) const {
    const Spike spike = [&] {
      const Workspace space = decomposer_->workspace(tamed);
      Residual field(space.view(), space.brought_in(decomposer_->spikes()));
      space.borrowed() ? field.set_largest(decomposer_->noise().largest) : field.measure(*monitor_);
      return space.taken_out(search(field, space.sigma(), effort));
    }();
    Finding finding = decomposer_->test(spike);
    finding.tamed = tamed;
    if (std::getenv("TRACE")) { std::vector<size_t> k; for (auto& f : spike.modes) k.push_back(f.support.size()); const auto& n = finding.noise; fmt::print(stderr, "t={:.4f} tamed {} k {} strength {:.4g} bound {:.1f} null {} | centre {:.3g} unit {:.3g} tied {} bulk {} out {} whit {} wide {}\n", monitor_->seconds(), tamed, fmt::join(k, ","), spike.strength, finding.log_bound, int(finding.component.significance.null), n.standard.centre, n.standard.unit, n.tied, n.gaussian_bulk, n.outliers, n.standard.whitens(), n.dependence.widespread); }
    return finding;
  }

  /// A strong spike makes the noise look irregular, and is best found in the array as it stands. So
  /// a short search of that comes before the full one of the tamed array.
  [[nodiscard]] Finding find_and_bound() const {
    constexpr double short_effort = 1.0 / 6;
    const NoiseModel& noise = decomposer_->noise();
    const bool for_fit = decomposer_->structured() && settings_->components;
    if (noise.plain() || noise.dependence.widespread || for_fit) return search_workspace(false, 1);
    const Finding plain = search_workspace(false, short_effort);
    if (significant(plain) || monitor_->should_stop()) return plain;
    const Finding tamed = search_workspace(true, 1);
    return significant(tamed) || (!settings_->components && tamed.log_bound < plain.log_bound) ? tamed : plain;
  }

  [[nodiscard]] Finding resample() {
    const auto unit_search = [&](const Residual& field) {
      const Spike spike = search(field, 1, 1);
      return RankedSpike{spike, log_bound_of(gradient_of(field), decomposer_->model_of(spike), spike, std::sqrt(decomposer_->known_share()))};
    };
    const TestedSpike tested = resampler_.find(decomposer_->left(), decomposer_->noise(), unit_search);
    Finding finding = decomposer_->test(tested.spike);
    Significance& significance = finding.component.significance;
    const double tests = settings_->test == SignificanceTest::holdout
                             ? settings_->components.value_or(std::ssize(decomposer_->spikes()) + 1)
                             : 1;
    significance.log_p_value = std::min(0.0, tested.log_p_value + std::log(tests));
    significance.null = tested.null;
    return finding;
  }

  Decomposer* decomposer_;
  const RecoverOptions* settings_;
  Monitor* monitor_;
  Resampler resampler_;
  Supports supports_;
  double first_scatter_ = 0;
  double scatter_ = 0;
};

}  // namespace

void pursue(Decomposer& decomposer, Monitor& monitor, RecoverResult& result) {
  Pursuit(decomposer, result.settings, monitor).run(result);
}

}  // namespace planted

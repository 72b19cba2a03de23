#include "spike/pursuit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "spike/beam_method.hpp"
#include "spike/resampling.hpp"
#include "spike/settings.hpp"
#include "spike/size_search.hpp"

namespace planted {
namespace {

class Pursuit {
 public:
  Pursuit(Decomposer& decomposer, const RecoverOptions& settings, Monitor& monitor)
      : decomposer_(&decomposer),
        settings_(&settings),
        monitor_(&monitor),
        resampler_(settings, decomposer.judge(), decomposer.contraction_variance(), monitor) {}

  void run(RecoverResult& result) {
    if (decomposer_->structured()) first_scatter_ = scatter_ = decomposer_->scatter();
    std::optional<Ending> ending;
    while (!ending) {
      ending = step(result.next);
      decomposer_->report(result, false);
    }
    result.ending = *ending;
    monitor_->finish_regardless();
    decomposer_->review();
    decomposer_->report(result, true);
  }

 private:
  /// Adds a component, or says why not.
  std::optional<Ending> step(std::optional<Significance>& left_out) {
    const Index found = std::ssize(decomposer_->spikes());
    if (found == settings_->components) return Ending::count;
    if (found > 0 && monitor_->should_stop()) return Ending::stopped;
    if (!settings_->components && has_enough()) return Ending::limit;

    const Finding finding =
        settings_->test == SignificanceTest::bound ? find_and_bound() : resample();
    if (!settings_->components) {
      if (finding.evidence.rounding) return Ending::explained;
      if (!significant(finding)) {
        if (splits_a_merger(finding)) return {};
        left_out = finding.component.significance;
        return monitor_->should_stop() ? Ending::stopped : Ending::not_significant;
      }
    }
    decomposer_->accept(finding);
    if (settings_->components || !was_minor(finding)) return {};
    decomposer_->take_back();
    left_out = finding.component.significance;
    return Ending::minor;
  }

  /// Wide components all bear on each other, so that each further one costs more than the last.
  [[nodiscard]] bool has_enough() const {
    constexpr double most_cover = 20;
    double cover = 0;
    for (const Spike& spike : decomposer_->spikes()) {
      const SpikeProblem sized = decomposer_->model_of(spike).sized_like(spike.modes);
      cover += std::min(1.0, 20 * sized.volume(sized.k) / sized.volume(sized.sizes));
    }
    return cover >= most_cover || std::ssize(decomposer_->spikes()) == most_automatic_components;
  }

  [[nodiscard]] bool significant(const Finding& finding) const {
    return is_significant(finding.component.significance, *settings_);
  }

  [[nodiscard]] int order() const { return decomposer_->models()[0].order; }

  [[nodiscard]] bool lies_in_a_block(const Finding& finding) const {
    return std::ranges::any_of(decomposer_->spikes(), [&](const Spike& other) {
      return share_inside(finding.component, other, order()) > 0.25;
    });
  }

  /// One component fitted to several strong ones leaves a residual that passes for loud noise. Only
  /// the refit shows whether a further one belongs.
  bool splits_a_merger(const Finding& finding) {
    return settings_->test == SignificanceTest::bound && !decomposer_->structured() &&
           !decomposer_->noise().plain() && lies_in_a_block(finding) &&
           decomposer_->accept_if_confirmed(finding);
  }

  /// What a few components leave of a structured array is seldom independent noise, and so nearly
  /// anything in it is significant. Unless it looks like noise, a component must also matter.
  bool was_minor(const Finding& finding) {
    constexpr double least_share = 0.01;
    const std::span<const Spike> found = decomposer_->spikes();
    const bool cancelling = cancel_out(found, order());
    if (!decomposer_->structured())
      return cancelling && !decomposer_->noise().gaussian_bulk && !decomposer_->noise().tied;
    const double before = std::pow(scatter_ / first_scatter_, 2);
    scatter_ = decomposer_->scatter();
    const double gain = before - std::pow(scatter_ / first_scatter_, 2);
    const bool in_noise =
        !finding.evidence.noise.dependence.widespread &&
        (finding.evidence.noise.gaussian_bulk || !finding.evidence.noise.standard.whitens());
    return found.size() > 1 && !in_noise &&
           (cancelling || gain < std::min(least_share, before / 2));
  }

  [[nodiscard]] Spike search(const Residual& field, double sigma, double effort) const {
    // A search of every size ends each run, and would otherwise take most of its time.
    if (settings_->k.empty()) effort *= decomposer_->spikes().empty() ? 0.6 : 0.18;
    const BeamSettings beam{.sigma = sigma * std::sqrt(decomposer_->known_share()),
                            .effort = effort * settings_->effort,
                            .seed = settings_->seed,
                            .known_share = decomposer_->known_share()};
    // What overlapping symmetric spikes leave of each other can suit the general model a little
    // better.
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
    return finding;
  }

  /// A strong spike makes the noise look irregular, and is best found in the array as it stands. So
  /// a short search of that comes before the full one of the tamed array.
  [[nodiscard]] Finding find_and_bound() const {
    constexpr double short_effort = 1.0 / 6;
    const NoiseModel& noise = decomposer_->noise();
    const bool for_fit = decomposer_->structured() && settings_->components;
    if (noise.plain() || noise.dependence.widespread || for_fit) return search_workspace(false, 1);
    Finding direct = search_workspace(false, short_effort);
    if ((significant(direct) && !direct.evidence.stray) || monitor_->should_stop()) return direct;
    Finding tamed = search_workspace(true, 1);
    if (significant(tamed)) return tamed;
    const bool wanted = significant(direct) || settings_->components || lies_in_a_block(direct);
    return wanted || direct.evidence.log_bound <= tamed.evidence.log_bound ? std::move(direct)
                                                                           : std::move(tamed);
  }

  [[nodiscard]] Finding resample() {
    const auto unit_search = [&](const Residual& field) {
      const Spike spike = search(field, 1, 1);
      return RankedSpike{spike, log_bound_of(gradient_of(field), decomposer_->model_of(spike),
                                             spike, std::sqrt(decomposer_->known_share()))};
    };
    const TestedSpike tested =
        resampler_.find(decomposer_->left(), decomposer_->noise(), unit_search);
    Finding finding = decomposer_->test(tested.spike);
    Significance& significance = finding.component.significance;
    const double tests = settings_->test == SignificanceTest::holdout
                             ? settings_->components.value_or(std::ssize(decomposer_->spikes()) + 1)
                             : 1;
    significance.log_p_value =
        finding.evidence.rounding ? 0 : std::min(0.0, tested.log_p_value + std::log(tests));
    significance.null = tested.null;
    return finding;
  }

  Decomposer* decomposer_;
  const RecoverOptions* settings_;
  Monitor* monitor_;
  Resampler resampler_;
  double first_scatter_ = 0;
  double scatter_ = 0;
};

}  // namespace

void pursue(Decomposer& decomposer, Monitor& monitor, RecoverResult& result) {
  Pursuit(decomposer, result.settings, monitor).run(result);
}

}  // namespace planted

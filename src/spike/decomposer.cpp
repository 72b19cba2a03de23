#include "spike/decomposer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/require.hpp"
#include "spike/unmixing.hpp"
#include "spike/variance_shares.hpp"

namespace planted {
namespace {

void check_range(const NoiseModel& noise) {
  require(noise.known > 0, "every entry of the array is missing");
  require(noise.largest > 0, "every entry of the array is zero");
  require(noise.largest >= 1e-280 && noise.largest <= 1e280,
          "the largest entry has magnitude {:.3g}; rescale the array to between 1e-280 and 1e280",
          noise.largest);
}

/// Centring along a mode of size n leaves an entry (n - 1) / n of the variance that a pattern has.
/// Modes that mirror each other, short of full symmetry, repeat each draw.
double variance_factor(const Shape& shape, const RecoverOptions& settings,
                       const Symmetry& symmetry) {
  double factor = symmetry.full ? 1 : symmetry.copies;
  for (const Index mode : settings.center) {
    factor *=
        static_cast<double>(shape[mode]) / static_cast<double>(std::max<Index>(1, shape[mode] - 1));
  }
  return factor;
}

/// The share of a constant array that the spikes can fit.
double constant_share(std::span<const Spike> spikes, const Shape& shape) {
  double share = 0;
  for (const Spike& spike : spikes) {
    double product = 1;
    for (int mode = 0; mode < std::ssize(shape); ++mode) {
      const std::vector<double>& weights = factor_of(spike.modes, mode).weights;
      product *= std::pow(std::reduce(weights.begin(), weights.end()), 2) /
                 static_cast<double>(shape[mode]);
    }
    share += product;
  }
  return share;
}

}  // namespace

Decomposer::Decomposer(const TensorView& data, const RecoverOptions& settings,
                       std::vector<SpikeProblem> models, Monitor& monitor)
    : data_(data),
      settings_(&settings),
      models_(std::move(models)),
      monitor_(&monitor),
      judge_(Residual(data), settings.sigma, monitor),
      first_noise_(judge_(Residual(data))),
      missing_(Residual(data).geometry().cells() - first_noise_.known),
      structured_(first_noise_.dependence.widespread) {
  check_range(first_noise_);
  if (models_.size() > 1 && judge_.symmetry().full) models_.pop_back();
  freedom_ = {.sizes = settings.k.empty(),
              .models = static_cast<int>(models_.size()),
              .variance_factor = variance_factor(data.shape, settings, judge_.symmetry())};
  // The centre of a structured array is a part of the structure, unless it dwarfs that or every
  // slice has it.
  const Standard& standard = first_noise_.standard;
  const double centre = std::abs(standard.centre) / standard.unit * standard.usual_mirror_gain();
  const bool background = centre > (first_noise_.dependence.slice_share < 0.15 ? 0.25 : 4);
  fits_offset_ = settings.method == Method::beam && (!structured_ || background);
  state_.noise = first_noise_;
  update_offset();
}

const SpikeProblem& Decomposer::model_of(const Spike& spike) const {
  return spike.modes.size() == 1 ? models_.front() : models_.back();
}

Workspace Decomposer::workspace(bool tamed) const {
  return {data_, missing_, state_.fit, state_.noise, tamed, *monitor_};
}

double Decomposer::known_share() const {
  return static_cast<double>(first_noise_.known) /
         static_cast<double>(first_noise_.known + missing_);
}

double Decomposer::scatter() const {
  return length_about(left(), noise().standard.centre, noise().largest, *monitor_);
}

double Decomposer::fitted_size() const {
  double size = std::abs(state_.fit.offset);
  for (const Spike& spike : spikes()) size = std::max(size, std::abs(spike.strength));
  return size;
}

Supports Decomposer::supports() const {
  if (settings_->method != Method::beam) return Supports::kept;
  return settings_->k.empty() ? Supports::resized : Supports::overlapping;
}

Significance Decomposer::significance_of(const Evidence& evidence, bool alone) const {
  const bool as_given = missing_ == 0 && settings_->center.empty() && settings_->scale.empty();
  const bool undisturbed = settings_->method != Method::beam || alone;
  return {.log_p_value = std::min(0.0, evidence.log_bound),
          .null = evidence.null,
          .proved = judge_.declared() && as_given && undisturbed};
}

Finding Decomposer::test(const Spike& spike) const {
  Finding finding{
      .component = {spike},
      .evidence = Examiner(data_, spikes(), model_of(spike), spike, judge_, freedom_, *monitor_)
                      .within(noise())};
  finding.component.significance = significance_of(finding.evidence, spikes().empty());
  return finding;
}

void Decomposer::accept(const Finding& finding) {
  before_ = state_;
  state_.fit.spikes.push_back(finding.component);
  // The search saw zeros in place of the missing entries.
  state_.fit.spikes.back().strength /= known_share();
  state_.components.push_back(finding.component);
  state_.noise = finding.evidence.noise;
  state_.noise.outliers |= finding.tamed;
  state_.outliers_matter |= finding.tamed;
  state_.noiseless |= noise().tied && noise().standard.unit < 1e-12 * fitted_size();
  if (finding.component.modes.size() > 1) {
    for (Spike& spike : state_.fit.spikes)
      spike.modes.resize(data_.shape.size(), Factor(spike.modes[0]));
  }
  // With nothing more to find, plain noise around the last component needs no second look.
  const bool finished = std::ssize(spikes()) == settings_->components && spikes().size() == 1 &&
                        noise().plain() && noise().standard.centre == 0 && state_.fit.offset == 0 &&
                        missing_ == 0 && !freedom_.sizes && !finding.tamed;
  if (!finished) settle();
}

bool Decomposer::wants_taming() const {
  if (structured_ || state_.noiseless || settings_->method != Method::beam) return false;
  // Rare counts lie far from any mean that covers them, and are no outliers.
  if (first_noise_.tied && constant_share(spikes(), data_.shape) > 0.1) return false;
  if (noise().tied) return state_.outliers_matter;
  return noise().standard.whitens() || !noise().gaussian_bulk ||
         (noise().outliers && state_.outliers_matter);
}

bool Decomposer::update_offset() {
  if (!fits_offset_) return false;
  const double centre = noise().standard.centre;
  const double step = centre - state_.fit.offset;
  // The spikes have taken up a part of the offset's error, and will give it back.
  const double hidden = constant_share(spikes(), data_.shape);
  // If they can take up most of it, the two would only drift apart.
  if (hidden > 0.4) return false;
  state_.fit.offset = centre == 0 ? 0 : state_.fit.offset + (step / (1 - hidden));
  const double rounding = 1e-13 * fitted_size();
  if (std::abs(state_.fit.offset) < rounding) state_.fit.offset = 0;
  return std::abs(step) > std::max(noise().centre_error, rounding);
}

void Decomposer::refit_all(Supports freed, int most_sweeps) {
  Workspace space = workspace(state_.tamed);
  const Residual array(space.view());
  const SpikeProblem& model = model_of(spikes()[0]);
  // Only the last fit of a given number must converge. Unasked, every fit may be the last, and
  // correlated noise brings many components that converge slowly.
  const bool interim = std::ssize(spikes()) < settings_->components;
  const double affordable = settings_->components ? 1000 : 1e5 / std::pow(spikes().size(), 3);
  const double sweeps = std::clamp(affordable, 12.0, interim || state_.tamed ? 100.0 : 1000.0);
  const RefitRule rule{.supports = freed,
                       .sigma = space.sigma(),
                       .known_share = known_share(),
                       .least_progress = structured_ ? 0.2 : 0,
                       .most_sweeps = std::min(most_sweeps, static_cast<int>(sweeps)),
                       .monitor = monitor_,
                       .before_update = [&](std::span<const Spike> now) { space.follow(now); }};
  std::vector<Spike> fitted = refit(gradient_of(array), model, space.brought_in(spikes()), rule);
  if (model.order == 2 && freed == Supports::resized && !structured_ && unmix(fitted, rule.sigma)) {
    fitted = refit(gradient_of(array), model, fitted, rule);
  }
  std::ranges::transform(fitted, state_.fit.spikes.begin(),
                         [&](const Spike& spike) { return space.taken_out(spike); });
}

void Decomposer::settle() {
  constexpr int most_turns = 8;
  monitor_->begin_stage("fitting weights");
  for (int turn = 0; turn < most_turns; ++turn) {
    const double unit = noise().standard.unit;
    state_.tamed = wants_taming();
    if (!spikes().empty())
      refit_all(state_.tamed ? std::max(supports(), Supports::moved) : supports());
    state_.noise = judge_(left());
    const bool offset_moved = update_offset();
    // The level sets the sizes, and how finely the weights are fitted.
    const bool level_fell = noise().standard.unit < 0.9 * unit && unit > 1e-9 * fitted_size();
    const bool again = offset_moved || level_fell || wants_taming() != state_.tamed;
    if (!again || monitor_->should_stop()) break;
  }
}

void Decomposer::report(RecoverResult& result, bool with_shares) const {
  std::vector<Component> components = state_.components;
  for (std::size_t number = 0; number < components.size(); ++number) {
    static_cast<Spike&>(components[number]) = spikes()[number];
    make_canonical(components[number], model_of(spikes()[number]));
  }
  if (settings_->method == Method::beam) {
    std::ranges::stable_sort(components, {},
                             [](const Spike& spike) { return -std::abs(spike.strength); });
  }
  if (with_shares && !components.empty()) {
    const Residual array(data_);
    const double offset = state_.fit.offset;
    const double length = offset == 0 && first_noise_.length
                              ? *first_noise_.length
                              : length_about(array, offset, first_noise_.largest, *monitor_);
    const auto shares =
        variance_shares(array, {offset, {components.begin(), components.end()}}, length);
    for (std::size_t number = 0; number < shares.size(); ++number)
      components[number].variance_share = shares[number];
  }
  result.settings.model = (spikes().empty() ? models_.back() : model_of(spikes()[0])).model();
  result.components = std::move(components);
  result.sigma = noise().tied ? 0 : noise().standard.unit;
  result.offset = state_.fit.offset;
  result.missing = missing_;
  result.structured = structured_;
  result.robust_fit = state_.tamed;
}

}  // namespace planted

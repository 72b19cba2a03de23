#include <cmath>
#include <numbers>

#include "core/require.hpp"
#include "planted/documents.hpp"
#include "sweep/experiment.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

std::vector<SweepAxis> tensor_axes() {
  using enum AxisKind;
  const std::vector<std::string_view> brute{name_of(Method::brute_force)};
  return {{{"n", "", "Side of a cube, or a shape such as 400x100x50", false, true}, counts},
          {{"order", "", "Of a cube (default: 3)"}, integer},
          {{"k", "", "Non-zeros per spike: 12, or per mode 12x8x6", false, true}, counts},
          {{"model", "auto", "auto is symmetric for one k on a cube"},
           word,
           {"auto", "symmetric", "general"}},
          {{"strength", "", "Of the weakest spike, in noise of level 1", false, true}, number},
          {{"spikes", "1", "How many"}, integer},
          {{"ratio", "1", "Strongest spike over weakest"}, number},
          {{"flatness", "1", "A: weights are within a factor A of flat"}, number},
          {{"shared", "0", "Indices that consecutive spikes share per mode"}, integer},
          {{"method", "beam", "Any of recover's", true}, word, as_words(names(Method()))},
          {{"t", "1", "Brute force: size of the vectors searched, or auto", true},
           counts,
           {"auto"},
           brute},
          {{"split", "yes", "Brute force: yes or no", true}, word, {"no", "yes"}, brute},
          {{"contraction", "sym", "Brute force: sym or last", true},
           word,
           as_words(names(Contraction())),
           brute},
          {{"effort", "1", "Beam: multiplies its work", true}, number, {}, {name_of(Method::beam)}},
          {{"restarts", "", "Truncated power: random starts", true},
           integer,
           {},
           {name_of(Method::power)}},
          {{"shrinkage", "", "Covariance thresholding: its constant", true},
           number,
           {},
           {name_of(Method::covariance_thresholding)}}};
}

/// From the strongest down, each the same multiple of the next.
std::vector<double> spike_strengths(const GridPoint& point) {
  constexpr int most_spikes = 10'000;
  const int spikes = point.integer("spikes");
  const double ratio = point.number("ratio");
  require(spikes >= 1 && spikes <= most_spikes, "spikes is {}; it must be from 1 to {}", spikes,
          most_spikes);
  require(ratio >= 1, "ratio is {}; it must be at least 1", ratio);
  require(point.number("strength") >= 0, "strength is {}; it must be at least 0",
          point.text("strength"));
  std::vector<double> strengths(spikes, point.number("strength"));
  for (int spike = 0; spike + 1 < spikes; ++spike)
    strengths[spike] *= std::pow(ratio, 1 - (spike / (spikes - 1.0)));
  return strengths;
}

/// The methods are told what the paper takes as known: the model, the noise and the sign.
RecoverOptions recover_options(const GridPoint& point, const SimulateTensorOptions& data) {
  RecoverOptions options{.k = data.k,
                         .model = data.model,
                         .method = point.choice<Method>("method"),
                         .components = point.integer("spikes"),
                         .sigma = data.sigma,
                         .seed = data.seed};
  if (data.model == Model::symmetric && data.shape.size() % 2 == 0) options.sign = Sign::positive;
  options.effort = point.given("effort").value_or(options.effort);
  options.restarts = point.given_integer("restarts");
  options.shrinkage = point.given("shrinkage");
  if (options.method == Method::brute_force) {
    options.choose_t = point.text("t") == "auto";
    if (!options.choose_t) options.t = point.counts("t");
    options.split = point.choice<bool>("split");
    options.contraction = point.choice<Contraction>("contraction");
  }
  return options;
}

TrialOutcome judge_recovery(const RecoverResult& result, const Truth& truth) {
  const Score scored = score(result, truth);
  double overlap = 0;
  double correlation = 1;
  for (const SpikeScore& spike : scored.spikes) {
    overlap += spike.overlap;
    correlation = std::min(correlation, spike.correlation);
  }
  double log_p_value = result.components.empty() ? 0 : -INFINITY;
  for (const Component& component : result.components)
    log_p_value = std::max(log_p_value, component.significance.log_p_value);
  const Component first =
      result.components.empty() ? Component{{.strength = NAN, .modes = {}}} : result.components[0];
  const bool chose_one_t = result.settings.choose_t && result.settings.t.size() == 1;
  return {
      result.status,
      {scored.exact ? 1.0 : 0.0, overlap / static_cast<double>(scored.spikes.size()), correlation,
       log_p_value / std::numbers::ln10, first.strength, first.upper_bound.value_or(NAN),
       chose_one_t ? static_cast<double>(result.settings.t[0]) : NAN, result.seconds}};
}

void complete_tensor(const GridPoint& point, std::vector<std::string>& values) {
  const std::size_t modes = point.counts("n").size();
  if (!point.given("order")) values[point.place("order")] = std::to_string(modes == 1 ? 3 : modes);
  if (point.integer("spikes") != 1) return;
  values[point.place("ratio")] = '1';
  values[point.place("shared")] = '0';
}

TrialRunner draw_tensor(const GridPoint& data, std::uint64_t seed, const Control& drawing) {
  Shape shape = data.counts("n");
  const int order = data.integer("order");
  require(order >= min_order && order <= max_order, "order is {}; it must be from {} to {}", order,
          min_order, max_order);
  if (shape.size() == 1) shape.resize(order, Index{shape[0]});
  require(order == std::ssize(shape), "n is {}, which is not of order {}", data.text("n"), order);
  SimulatedTensor simulated = simulate_tensor({.shape = shape,
                                               .k = data.counts("k"),
                                               .strengths = spike_strengths(data),
                                               .model = data.choice<Model>("model"),
                                               .flatness = data.number("flatness"),
                                               .overlap = data.integer("shared"),
                                               .seed = seed,
                                               .control = drawing});
  if (simulated.status != Status::done) return {};
  return [instance = std::move(simulated)](const GridPoint& point, const Control& control) {
    RecoverOptions options = recover_options(point, instance.settings);
    options.control = control;
    return judge_recovery(recover(instance.tensor.view, options), instance.truth);
  };
}

}  // namespace

const Experiment& tensor_experiment() {
  static const Experiment experiment{
      .axes = tensor_axes(),
      .outcomes = {"exact", "overlap", "correlation", "log10_p_value", "value", "upper_bound",
                   "chosen_t", "seconds"},
      .signal = "strength",
      .success = "exact>=1",
      .complete = complete_tensor,
      .draw = draw_tensor};
  return experiment;
}

}  // namespace planted

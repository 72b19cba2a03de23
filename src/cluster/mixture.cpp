#include "cluster/mixture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/distributions.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

Eigen::Map<const Vector> as_vector(const std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

void check_model(const MixtureModel& model) {
  const Index width = std::ssize(model.columns);
  const auto in_table = [&](Index column) { return column >= 0 && column < model.width; };
  require(width > 0 && std::ranges::all_of(model.columns, in_table),
          "the model's columns are not among the table's {}", model.width);
  require(model.degrees_of_freedom > 0 && model.degrees_of_freedom < 1'000'000'000 &&
              (model.degrees_of_freedom + width) % 2 == 0,
          "the model has {} degrees of freedom; their sum with its {} columns must be even",
          model.degrees_of_freedom, width);
  require(std::ssize(model.ranges) == width && as_vector(model.ranges).array().log().allFinite() &&
              model.background >= 0 && model.background < 1,
          "the model's background needs a weight below 1 and a positive range for each column");
  require(model.clusters() > 0 && model.clusters() <= std::ssize(model.components),
          "the model needs at least one cluster, and a component for each");
  const Index entries = is_dense(model.covariance) ? width * width : width;
  for (const MixtureComponent& component : model.components) {
    require(std::ssize(component.mean) == width && std::ssize(component.covariance) == entries &&
                as_vector(component.mean).allFinite() && component.weight > 0 &&
                component.weight <= 1 && component.cluster >= -1,
            "each component needs a weight, a mean of {} numbers and a covariance of {}", width,
            entries);
  }
}

}  // namespace

Tails Tails::gaussian(Index width) {
  const auto exponent =
      static_cast<Index>(std::bit_ceil<std::size_t>(std::max<Index>(1024, 16 * width)));
  return {static_cast<int>((2 * exponent) - width), width};
}

double Tails::log_peak(Index columns) const {
  const double half = static_cast<double>(columns) / 2;
  return log_gamma((freedom() / 2.0) + half) - log_gamma(freedom() / 2.0) -
         (half * std::log(std::numbers::pi * freedom()));
}

double Tails::entropy() const {
  const auto digamma = [](double value) { return std::log(value - 0.5 + (1 / (24 * value))); };
  return (exponent_ * (digamma(exponent_) - digamma(freedom() / 2.0))) - log_peak(width_);
}

double Mixture::log_determinant(Index part) const {
  return form(part).log_determinant() +
         (static_cast<double>(width()) * std::log(parts[part].scale));
}

double Mixture::typical_log_density(Index part) const {
  return std::log(parts[part].weight) - tails.entropy() - (log_determinant(part) / 2);
}

Ellipsoid Mixture::pooled() const {
  Matrix sum = 0 * form(0).covariance();
  double log_size = 0;
  double total = 0;
  for (Index part = 0; part < size(); ++part) {
    const double own = log_determinant(part) / static_cast<double>(width());
    sum += parts[part].weight * parts[part].scale * std::exp(-own) * form(part).covariance();
    log_size += parts[part].weight * own;
    total += parts[part].weight;
  }
  return Ellipsoid(sum * (std::exp(log_size / total) / total));
}

namespace {

double covariance_parameters(Covariance family, double width) {
  if (is_round(family)) return 1;
  return is_dense(family) ? width * (width + 1) / 2 : width;
}

}  // namespace

double Mixture::part_parameters() const {
  const auto columns = static_cast<double>(width());
  if (!shares_form(family)) return 1 + covariance_parameters(family, columns);
  return is_tied(family) ? 1 : 2;
}

double Mixture::parameters() const {
  const double shared =
      shares_form(family) ? covariance_parameters(family, width()) - (is_tied(family) ? 0 : 1) : 0;
  return shared + (static_cast<double>(size()) * part_parameters()) + (tails.are_heavy() ? 1 : 0);
}

int MixtureModel::clusters() const {
  int last = -1;
  for (const MixtureComponent& component : components) last = std::max(last, component.cluster);
  return last == std::numeric_limits<int>::max() ? last : last + 1;
}

void publish(const Mixture& mixture, const Vector& origin, MixtureModel& model) {
  model.covariance = mixture.family;
  model.degrees_of_freedom = mixture.tails.freedom();
  model.background = mixture.background;
  model.components.clear();
  for (Index part = 0; part < mixture.size(); ++part) {
    const Vector mean = mixture.parts[part].mean + origin;
    const Vector covariance = mixture.covariance(part).reshaped();
    model.components.push_back({mixture.parts[part].cluster,
                                mixture.parts[part].weight,
                                {mean.begin(), mean.end()},
                                {covariance.begin(), covariance.end()}});
  }
}

Mixture mixture_of(const MixtureModel& model, Vector& origin) {
  check_model(model);
  const Index width = std::ssize(model.columns);
  origin = as_vector(std::ranges::max(model.components, {}, &MixtureComponent::weight).mean);
  Mixture mixture{.family = model.covariance,
                  .tails = {model.degrees_of_freedom, width},
                  .background = model.background,
                  .log_volume = as_vector(model.ranges).array().log().sum()};
  for (const auto& [cluster, weight, mean, covariance] : model.components) {
    const bool is_multiple = shares_form(model.covariance) && !mixture.forms.empty();
    if (!is_multiple)
      mixture.forms.emplace_back(as_vector(covariance).reshaped(width, Eigen::AutoSize));
    const double scale = covariance.front() / mixture.forms.back().covariance()(0, 0);
    mixture.parts.push_back({weight, as_vector(mean) - origin, scale, cluster});
    require(std::isfinite(mixture.log_determinant(mixture.size() - 1)),
            "a component's covariance is not positive definite");
  }
  return mixture;
}

}  // namespace planted

#pragma once

#include <vector>

#include "cluster/ellipsoid.hpp"
#include "planted/mixture.hpp"

// The working form of a mixture model.
namespace planted {

constexpr bool is_dense(Covariance family) { return family >= Covariance::tied; }
constexpr bool is_round(Covariance family) {
  return family == Covariance::tied_spherical || family == Covariance::spherical;
}
constexpr bool is_tied(Covariance family) {
  return family == Covariance::tied_spherical || family == Covariance::tied_diagonal ||
         family == Covariance::tied;
}
constexpr bool shares_form(Covariance family) {
  return family != Covariance::diagonal && family != Covariance::full;
}

/// Student's density, (1 + distance^2 / freedom)^-exponent. A whole exponent lets the kernels
/// multiply in place of taking logarithms, and a large one stands for the Gaussian.
class Tails {
 public:
  /// With these degrees of freedom, or one more.
  Tails(int freedom, Index width)
      : exponent_(static_cast<int>((freedom + width + 1) / 2)), width_(width) {}
  static Tails gaussian(Index width);

  [[nodiscard]] int exponent() const { return exponent_; }
  [[nodiscard]] int freedom() const { return static_cast<int>((2 * Index{exponent_}) - width_); }
  [[nodiscard]] bool are_heavy() const { return freedom() <= most_heavy_freedom; }
  /// Near enough to the Gaussian for the model to be taken at its word.
  [[nodiscard]] bool are_light() const { return freedom() >= 30; }
  /// The log density at the centre, for a unit covariance on this many columns.
  [[nodiscard]] double log_peak(Index columns) const;
  [[nodiscard]] double entropy() const;

 private:
  int exponent_;
  Index width_;
};

struct Part {
  double weight;
  Vector mean;
  double scale;  ///< The covariance is this times the form's.
  int cluster = 0;
};

struct Mixture {
  Covariance family;
  Tails tails;
  std::vector<Part> parts = {};
  std::vector<Ellipsoid> forms = {};  ///< One for all the parts, or one each.
  double background = 0;
  double log_volume = 0;

  /// Makes each part a cluster.
  void number_parts() {
    for (int part = 0; part < size(); ++part) parts[part].cluster = part;
  }

  [[nodiscard]] Index size() const { return std::ssize(parts); }
  [[nodiscard]] Index width() const { return parts.front().mean.size(); }
  [[nodiscard]] const Ellipsoid& form(Index part) const {
    return forms[forms.size() == 1 ? 0 : part];
  }
  [[nodiscard]] Matrix covariance(Index part) const {
    return parts[part].scale * form(part).covariance();
  }
  [[nodiscard]] double log_determinant(Index part) const;
  /// The mean over the part's points of its weighted density's logarithm.
  [[nodiscard]] double typical_log_density(Index part) const;
  /// The shape that the parts have on average, at their typical size.
  [[nodiscard]] Ellipsoid pooled() const;
  /// How many numbers each part has to itself, and the mixture in all, leaving out the means.
  [[nodiscard]] double part_parameters() const;
  [[nodiscard]] double parameters() const;
};

/// Fills in the model's family, tails, components and background. The means are about the origin.
void publish(const Mixture& mixture, const Vector& origin, MixtureModel& model);

/// The reverse, which sets the origin. Throws InputError for a model that is not well formed.
Mixture mixture_of(const MixtureModel& model, Vector& origin);

}  // namespace planted

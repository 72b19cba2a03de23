#include "sos/pseudoexpectation.hpp"

#include "core/require.hpp"
#include "poly/checks.hpp"
#include "sos/moments.hpp"

namespace planted {
namespace {

double value_at(const Monomial& monomial, const double* point) {
  double product = 1;
  for (const int variable : monomial) product *= point[variable];
  return product;
}

}  // namespace

std::optional<double> Pseudoexpectation::Moments::of(const Monomial& monomial) const {
  if (!points.empty()) {
    double total = 0;
    for (const std::vector<double>& point : points) total += value_at(monomial, point.data());
    return total / static_cast<double>(points.size());
  }
  if (const auto found = table.find(monomial); found != table.end()) return found->second;
  return symmetry && !symmetry->parity(monomial).empty() ? std::optional(0.0) : std::nullopt;
}

int Pseudoexpectation::degree() const { return moments_->degree; }

double Pseudoexpectation::operator()(const Polynomial& polynomial) const {
  check_variables(polynomial, moments_->x_of_z.size());
  const Polynomial working = moments_->ring.reduce(substitute(polynomial, moments_->x_of_z));
  require(working.degree() <= degree(),
          "the polynomial has degree {}, and the pseudoexpectation only {}", working.degree(),
          degree());
  double total = 0;
  for (const auto& [monomial, coefficient] : working.terms()) {
    const auto moment = moments_->of(monomial);
    require(moment.has_value(),
            "the polynomial needs a moment that this sparse relaxation leaves out; set sparsity to "
            "dense");
    total += coefficient.get_d() * *moment;
  }
  return total;
}

MomentOf moments_in(const NumericForm& form, const SignSymmetry& symmetry, const Vector& y) {
  return [&form, &symmetry, &y](const Monomial& monomial) -> std::optional<double> {
    if (const int column = form.column_of(monomial); column >= 0) return y[column];
    if (symmetry.parity(monomial).empty() && !form.relaxation().model().ring.vanishes(monomial))
      return {};
    return 0;
  };
}

Vector unknowns_at(const NumericForm& form, const Vector& point) {
  Vector y(form.column_moments().size());
  for (Index column = 0; const int moment : form.column_moments())
    y[column++] = value_at(form.relaxation().moments()[moment], point.data());
  return y;
}

Pseudoexpectation pseudoexpectation_of(const NumericForm& form, const SignSymmetry& symmetry,
                                       const Vector& y, int degree) {
  const WorkingModel& model = form.relaxation().model();
  const auto moments =
      std::make_shared<Pseudoexpectation::Moments>(degree, model.frame.x_of_z, model.ring);
  moments->table.reserve(form.column_moments().size());
  for (Index column = 0; const int moment : form.column_moments())
    moments->table.emplace(form.relaxation().moments()[moment], y[column++]);
  moments->symmetry = symmetry;
  return Pseudoexpectation(moments);
}

Pseudoexpectation expectation_over(const Problem& problem, const std::vector<Point>& points,
                                   int degree) {
  const auto moments = std::make_shared<Pseudoexpectation::Moments>(
      degree, plain_frame(problem).x_of_z, Ring(problem));
  for (const Point& point : points) moments->points.push_back(point.coordinates);
  return Pseudoexpectation(moments);
}

}  // namespace planted

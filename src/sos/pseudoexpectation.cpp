#include "sos/pseudoexpectation.hpp"

#include "core/require.hpp"
#include "poly/checks.hpp"

namespace planted {

struct Pseudoexpectation::Moments {
  int degree;
  std::vector<Polynomial> x_of_z;
  Ring ring;
  MomentOf of;  ///< For monomials in z.
};

namespace {

double value_at(const Monomial& monomial, const double* point) {
  double product = 1;
  for (const int variable : monomial) product *= point[variable];
  return product;
}

}  // namespace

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
  std::vector<std::pair<Monomial, double>> values;
  values.reserve(form.column_moments().size());
  for (Index column = 0; const int moment : form.column_moments())
    values.emplace_back(form.relaxation().moments()[moment], y[column++]);
  MomentOf of = [table = MonomialMap<double>(values.begin(), values.end(), 2 * values.size()),
                 symmetry](const Monomial& monomial) -> std::optional<double> {
    if (const auto found = table.find(monomial); found != table.end()) return found->second;
    return symmetry.parity(monomial).empty() ? std::nullopt : std::optional(0.0);
  };
  return Pseudoexpectation(std::make_shared<Pseudoexpectation::Moments>(degree, model.frame.x_of_z,
                                                                        model.ring, std::move(of)));
}

Pseudoexpectation expectation_over(const Problem& problem, const std::vector<Point>& points,
                                   int degree) {
  MomentOf of = [points](const Monomial& monomial) {
    double total = 0;
    for (const Point& point : points) total += value_at(monomial, point.coordinates.data());
    return total / static_cast<double>(points.size());
  };
  return Pseudoexpectation(std::make_shared<Pseudoexpectation::Moments>(
      degree, plain_frame(problem).x_of_z, Ring(problem), std::move(of)));
}

}  // namespace planted

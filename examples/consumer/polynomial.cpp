// Proves a bound on a polynomial over a disc, and reads a pseudo-moment.
#include <exception>
#include <iostream>
#include <planted/sos.hpp>

int main() try {
  planted::Problem problem;
  const planted::Polynomial x = problem.add_variable("x");
  const planted::Polynomial y = problem.add_variable("y");
  problem.objective = {planted::Goal::maximize, {x * y}};
  problem.constraints = {{planted::Relation::nonnegative, {2 - pow(x, 2) - pow(y, 2)}}};

  const planted::SosResult result = planted::sos(problem, {.degree = 2});
  const planted::SosCertificate& proof = result.certificate.value();
  std::cout << planted::readable_proof(proof).value()
            << "E[x^2] = " << result.pseudoexpectation.value()(x * x) << '\n';
  return planted::verify(proof, problem).accepted && result.bound == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

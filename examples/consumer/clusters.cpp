#include <iostream>
#include <planted/cluster.hpp>
#include <planted/simulate_mixture.hpp>

int main() {
  const planted::SimulatedMixture data =
      planted::simulate_mixture({.n = 3000, .d = 5, .k = 3, .separation = 10});
  const planted::ClusterResult result = planted::cluster(data.points.view);
  const planted::ClusterCertificate& certificate = result.certification->certificate;
  std::cout << planted::statement(certificate) << '\n';
  const bool is_right = result.partition.sizes == data.sizes &&
                        planted::verify(certificate, data.points.view).accepted;
  return is_right ? 0 : 1;
}

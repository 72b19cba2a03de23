#include "cluster/kmeans.hpp"

#include "core/random.hpp"

namespace planted {

std::vector<int> kmeans_labels(const Matrix& points, int k, std::uint64_t seed) {
  RandomStream random({seed, Purpose::starts});
  std::vector<int> best;
  double least = INFINITY;
  for (int start = 0; start < 50; ++start) {
    Matrix centres = points(random.distinct(k, points.rows()), Eigen::all);
    std::vector<int> labels(points.rows());
    double loss = 0;
    for (int step = 0; step < 20; ++step) {
      Matrix sums = 1e-9 * centres;
      Vector counts = Vector::Constant(k, 1e-9);
      loss = 0;
      for (int row = 0; row < points.rows(); ++row) {
        loss += (centres.rowwise() - points.row(row)).rowwise().squaredNorm().minCoeff(&labels[row]);
        sums.row(labels[row]) += points.row(row);
        ++counts[labels[row]];
      }
      centres = counts.cwiseInverse().asDiagonal() * sums;
    }
    if (loss < least) std::tie(least, best) = std::pair(loss, labels);
  }
  return best;
}

}  // namespace planted

// Usage: kmeans_relaxation POINTS.npy K THREADS. Prints the bound, or nan if it was not solved.
#include "sdp/kmeans_relaxation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "core/parallel.hpp"
#include "planted/files.hpp"

int main(int count, char** words) try {
  planted::stop_blas_threads();
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const std::vector<std::string> arguments(words, words + count);
  const planted::Tensor file = planted::read_npy(arguments.at(1));
  const Eigen::Map<const Rows> points(std::get<const double*>(file.view.data),
                                      file.view.shape.at(0), file.view.shape.at(1));
  planted::Monitor monitor({});
  planted::with_threads(std::stoi(arguments.at(3)), [&] {
    const auto found = planted::relax_kmeans(points, std::stoi(arguments.at(2)), 1e-6, monitor);
    fmt::print("{}\n", found.ending == planted::SolverEnding::solved ? found.bound : NAN);
  });
  return 0;
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 2;
}

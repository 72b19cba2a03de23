// Usage: kmeans_relaxation POINTS.npy K. Prints the bound and the seconds that it took.
#include "sdp/kmeans_relaxation.hpp"

#include <fmt/format.h>

#include <span>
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
  planted::with_threads(0, [&] {
    const auto found = planted::relax_kmeans(points, std::stoi(arguments.at(2)), 1e-6, monitor);
    fmt::print("{} {} {}\n", found.bound, monitor.seconds(),
               found.ending == planted::SolverEnding::solved);
  });
  return 0;
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 2;
}

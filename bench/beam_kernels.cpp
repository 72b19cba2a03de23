// Usage: beam_kernels CUBE.npy K. For order 3, prints the seconds of symmetrising and of the widest
// beam, and the bytes of the rows that its members' own picks add.
#include <fmt/format.h>

#include <string>

#include "core/parallel.hpp"
#include "planted/files.hpp"
#include "spike/beam.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

void time_kernels(const TensorView& cube, Index k) {
  Monitor monitor({});
  Residual residual(cube);
  residual.measure(monitor);
  const double began = monitor.seconds();
  const SymmetricTable table(residual, monitor);
  const double symmetrised = monitor.seconds();
  const SpikeProblem problem = make_problem(cube.shape, {k}, Model::symmetric);
  const std::vector<BeamStep> steps = plan_beam(problem, default_work(problem), table.scale());
  grow_beam(table, problem, steps, monitor);
  Index rows = 0;
  for (Index step = 0; step + 1 < std::ssize(steps); ++step) rows += steps[step].width * (step + 3);
  fmt::print("{} {} {}\n", symmetrised - began, monitor.seconds() - symmetrised,
             rows * cube.shape[0]);
}

}  // namespace
}  // namespace planted

int main(int count, char** words) try {
  planted::stop_blas_threads();
  const std::vector<std::string> arguments(words, words + count);
  const planted::Tensor file = planted::read_npy(arguments.at(1));
  planted::with_threads(0, [&] { planted::time_kernels(file.view, std::stoi(arguments.at(2))); });
  return 0;
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 2;
}

#include "cluster/sos_frame.hpp"
#include "cluster/sos_rounding.hpp"
#include "cluster/tensor_limit.hpp"

namespace planted {

SosRounding round_pairwise(const SosTask& task, Monitor& monitor) {
  check_sos_task(task);
  const SosFrame frame = frame_task(task);
  const Index count = frame.reduced.rows();
  // For sets of one point this is the solution.
  SosRounding rounding{.rows = frame.rows,
                       .labels = {},
                       .comembership = Matrix::Identity(count, count) / count,
                       .size = static_cast<double>(frame.size),
                       .bound = 0,
                       .steps = 0,
                       .converged = true};
  if (frame.size > 1) {
    const TensorLimit limit(frame.reduced, task.moment, frame.pilot, frame.size);
    PairSplitting splitting(limit, count, frame.size);
    DouglasRachford iteration(splitting, 3);
    rounding.converged = iteration.run({.tolerance = 2e-3, .floor = 0, .most_steps = 500}, INFINITY,
                                       monitor) == SolverEnding::solved;
    rounding.comembership = (splitting.fitted() + splitting.fitted().transpose()) / 2;
    rounding.bound = limit.bound();
    rounding.steps = iteration.steps();
  }
  rounding.labels = round_comembership(rounding.comembership, frame.reduced, task.k, task.seed);
  unlabel_strays(frame.whitened, rounding.labels, task.k);
  return rounding;
}

}  // namespace planted

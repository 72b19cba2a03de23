#include "sdp/csdp.hpp"

#include <csdp/declarations.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <mutex>

// CSDP counts from 1. Its easy entry point prints, and reads a file from the working directory, so
// the storage for its main routine is set up here.
namespace planted {
namespace {

struct Running {
  Monitor& monitor;
  Index polls = 0;
  bool stopped = false;
  std::exception_ptr fault = {};
};

Running*& running() {
  thread_local Running* call = nullptr;
  return call;
}

constexpr double usual_polls = 25;

/// Owns the arrays behind CSDP's structures.
class Storage {
 public:
  explicit Storage(const Blocks& blocks) : blocks_(blocks) {}

  double* numbers(Index count) { return numbers_.emplace_back(count + 1).data(); }

  blockmatrix matrix(blockcat category = MATRIX) {
    auto& records = records_.emplace_back(blocks_.count() + 1);
    for (Index block = 0; block < blocks_.count(); ++block) {
      const auto side = static_cast<int>(blocks_.side(block));
      records[block + 1] = {{.mat = numbers(Index{side} * side)}, category, side};
    }
    return {static_cast<int>(blocks_.count()), records.data()};
  }

  blockmatrix matrix_of(const Vector& packed) {
    const blockmatrix whole = matrix();
    for (Index block = 0; block < blocks_.count(); ++block)
      view(whole, block) = blocks_.matrix(packed, block);
    return whole;
  }

  [[nodiscard]] Vector packed(const blockmatrix& whole) const {
    Vector packed(blocks_.size());
    for (Index block = 0; block < blocks_.count(); ++block)
      blocks_.part(packed, block) = pack(view(whole, block));
    return packed;
  }

 private:
  [[nodiscard]] Eigen::Map<Matrix> view(const blockmatrix& whole, Index block) const {
    return {whole.blocks[block + 1].data.mat, blocks_.side(block), blocks_.side(block)};
  }

  const Blocks& blocks_;
  std::deque<std::vector<double>> numbers_;
  std::deque<std::vector<blockrec>> records_;
};

/// The generators, each a list of its blocks, with the lists linked across by block too.
class Generators {
 public:
  explicit Generators(const InequalityForm& form)
      : lists(form.cost.size() + 1), by_block(form.blocks.count() + 1) {
    const std::vector<BlockCell> cells = cells_of(form.blocks);
    const Index room = form.generators.nonZeros() + 1;
    values_.resize(room);
    rows_.resize(room);
    columns_.resize(room);
    std::vector<sparseblock*> last_by_block(by_block.size());
    for (int number = 1, used = 0; number < std::ssize(lists); ++number) {
      sparseblock* part = nullptr;
      for (Eigen::SparseMatrix<double>::InnerIterator entry(form.generators, number - 1); entry;
           ++entry) {
        const auto [block, row, column] = cells[entry.row()];
        if (part == nullptr || part->blocknum != block + 1) {
          sparseblock*& link = part == nullptr ? lists[number].blocks : part->next;
          sparseblock*& last = last_by_block[block + 1];
          link = part = &parts_.emplace_back(
              sparseblock{nullptr, nullptr, &values_[used], &rows_[used], &columns_[used], 0,
                          block + 1, static_cast<int>(form.blocks.side(block)), number, 1});
          (last == nullptr ? by_block[block + 1] : last->nextbyblock) = part;
          last = part;
        }
        ++part->numentries;
        values_[++used] = entry.value() / packed_weight(row, column);
        rows_[used] = column + 1;
        columns_[used] = row + 1;
      }
    }
    // Entry by entry, a part costs its entries times the block's; as a matrix, two products.
    for (sparseblock& part : parts_) {
      const double cube = std::pow(part.blocksize, 3);
      part.issparse =
          part.numentries * static_cast<double>(room) < 0.25 * cube || part.numentries <= 5 ? 1 : 0;
    }
  }

  std::vector<constraintmatrix> lists;
  std::vector<sparseblock*> by_block;

 private:
  std::deque<sparseblock> parts_;
  std::vector<double> values_;
  std::vector<int> rows_;
  std::vector<int> columns_;
};

void release(const constraintmatrix& fill) {
  for (sparseblock* part = fill.blocks; part != nullptr;) {
    sparseblock* next = part->next;
    for (void* array : std::array<void*, 4>{part->entries, part->iindices, part->jindices, part})
      std::free(array);
    part = next;
  }
}

paramstruc parameters(double tolerance) {
  return {.axtol = tolerance,
          .atytol = tolerance,
          .objtol = tolerance,
          .pinftol = 1e9,
          .dinftol = 1e9,
          .maxiter = 100,
          .minstepfrac = 0.90,
          .maxstepfrac = 0.97,
          .minstepp = 1e-8,
          .minstepd = 1e-8,
          .usexzgap = 1,
          .tweakgap = 0,
          .affine = 0,
          .perturbobj = 0,
          .fastmode = 0};
}

Vector well_inside(const Blocks& blocks, const Vector& matrix) {
  const Vector identity = blocks.identity();
  const double least = blocks.least_eigenvalue(matrix);
  const double mean = (identity.dot(matrix) / identity.sum()) - least;
  return matrix + identity * (std::max({0.1 * mean, -least, 1e-6}) - least);
}

SolverEnding ending_of(int code) {
  // CSDP calls the Gram side primal. Code 3 is a solution of reduced accuracy.
  if (code == 0 || code == 3) return SolverEnding::solved;
  if (code == 1) return SolverEnding::unbounded;
  return code == 2 ? SolverEnding::infeasible : SolverEnding::stalled;
}

}  // namespace

InteriorPoint solve_by_csdp(const InequalityForm& form, double tolerance,
                            const std::optional<InteriorPoint>& rough, Monitor& monitor) {
  const auto count = static_cast<int>(form.cost.size());
  if (count == 0) {
    const bool feasible = form.blocks.least_eigenvalue(form.constant) > -tolerance;
    return {feasible ? SolverEnding::solved : SolverEnding::infeasible,
            {},
            Vector::Zero(form.blocks.size())};
  }
  // CSDP ends the process if a generator is empty.
  const Vector sizes = form.generators.cwiseAbs().transpose() * Vector::Ones(form.blocks.size());
  if (!(sizes.array() > 0).all() || !sizes.allFinite() || !form.constant.allFinite() ||
      !form.cost.allFinite()) {
    return {SolverEnding::stalled, Vector::Zero(count), Vector::Zero(form.blocks.size())};
  }
  const Vector identity = form.blocks.identity();
  const auto order = static_cast<int>(identity.sum());
  Storage storage(form.blocks);
  Generators generators(form);
  const blockmatrix constant = storage.matrix_of(-form.constant);
  const blockmatrix gram =
      storage.matrix_of(rough ? well_inside(form.blocks, rough->gram)
                              : identity * 10 * (1 + form.cost.lpNorm<Eigen::Infinity>()));
  const blockmatrix slack =
      storage.matrix_of(rough ? well_inside(form.blocks, form.constant + form.generators * rough->x)
                              : identity * 10 * (1 + form.constant.norm()));
  double* cost = storage.numbers(count);
  std::ranges::copy(form.cost, cost + 1);
  double* x = storage.numbers(count);
  if (rough) std::ranges::copy(rough->x, x + 1);
  const auto list = [&] { return storage.numbers(std::max(count, order)); };
  const auto square = [&] { return storage.matrix(); };
  const auto triangle = [&] { return storage.matrix(PACKEDMATRIX); };

  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  constraintmatrix fill{};
  makefill(count, constant, generators.lists.data(), &fill, square(), 0);
  sort_entries(count, constant, generators.lists.data());
  Running call{monitor};
  running() = &call;
  double primal = 0;
  double dual = 0;
  const int code = sdp(order, count, constant, cost, form.offset, generators.lists.data(),
                       generators.by_block.data(), fill, gram, x, slack, triangle(), triangle(),
                       &primal, &dual, square(), square(), square(), list(), list(), list(), list(),
                       list(), list(), list(), list(), list(), triangle(), list(), triangle(),
                       square(), storage.numbers(Index{count + 1} * (count + 1)), list(), square(),
                       square(), list(), list(), list(), 0, parameters(tolerance));
  running() = nullptr;
  release(fill);
  if (call.fault) std::rethrow_exception(call.fault);
  return {call.stopped ? SolverEnding::stopped : ending_of(code), Eigen::Map<Vector>(x + 1, count),
          storage.packed(gram), call.polls};
}

}  // namespace planted

/// CSDP's hook for stopping, which it polls at each step and which a program may replace.
extern "C" int user_exit(int /*n*/, int /*k*/, blockmatrix /*C*/, double* /*a*/, double /*dobj*/,
                         double /*pobj*/, double /*constant_offset*/,
                         constraintmatrix* /*constraints*/, blockmatrix /*X*/, double* /*y*/,
                         blockmatrix /*Z*/, paramstruc /*params*/) {
  planted::Running* call = planted::running();
  if (call == nullptr) return 0;
  ++call->polls;
  call->monitor.advance(1 / planted::usual_polls);
  try {
    call->stopped = call->monitor.should_stop();
  } catch (...) {
    call->fault = std::current_exception();  // From the caller's callback; it cannot cross C.
    call->stopped = true;
  }
  return call->stopped ? 1 : 0;
}

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "spike/exact_search.hpp"
#include "spike/share.hpp"
#include "spike/walk.hpp"
#include "tensor/entry_kernels.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

/// For a multiset q and an index a above it: the largest, over b > a, of the summed magnitudes of
/// the coefficients of the monomials u^q u_a^i u_b^j with i, j >= 1.
float pair_bound(const SymmetricTable& table, int order, int size, Index rank, Index index,
                 std::vector<float>& sums) {
  const Multisets& multisets = table.multisets();
  const Index count = table.fibres(0).length() - index - 1;
  const auto next_row = [&](int place) {
    rank += multisets.term(place, index);
    return table.fibres(0).row<float>(multisets.first(place + 1) + rank) + index + 1;
  };
  std::span<const float> total(next_row(size), count);
  for (int place = size + 1; place < order - 1; ++place) {
    sums.resize(count);
    std::ranges::transform(total, std::span(next_row(place), count), sums.begin(),
                           [](float sum, float entry) { return std::abs(sum) + std::abs(entry); });
    total = sums;
  }
  return static_cast<float>(largest_magnitude(total));
}

/// Every pair bound, with q as the row, numbered as in the table, and a as the column.
Fibres pair_bounds(const SymmetricTable& table, int order) {
  const Multisets& multisets = table.multisets();
  const Index side = table.fibres(0).length();
  Fibres bounds = Fibres::allocate<float>(multisets.first(order - 1), side);
  for (int size = 0; size < order - 1; ++size) {
    parallel_ranges(multisets.count(size), 4, [&](Index begin, Index end) {
      std::vector<float> sums;
      for (Index rank = begin; rank < end; ++rank) {
        auto* out = bounds.row<float>(multisets.first(size) + rank);
        const Index above = size == 0 ? 0 : multisets.unrank(size, rank)[size - 1] + 1;
        for (Index index = above; index + 1 < side; ++index) {
          out[index] = pair_bound(table, order, size, rank, index, sums);
        }
      }
    });
  }
  return bounds;
}

/// What the threads share.
struct SymmetricSpace {
  const Residual* residual;
  const SpikeProblem* problem;
  const SymmetricTable* table;
  Incumbent* incumbent;
  Fibres pair_bounds;
  std::vector<int> directions;
  Index side;
  Index size;  ///< t.
};

/// Walks ascending index tuples with the first sign +, and prunes by two bounds.
class SymmetricSearcher {
 public:
  SymmetricSearcher(const SymmetricSpace& space, Share& share)
      : space_(&space),
        share_(&share),
        walk_(*space.table, Walk::Picks::ascending),
        gains_(padded_vector(space.side)),
        last_gains_(gains_),
        coupling_(gains_),
        found_(gains_.size()),
        last_found_(gains_.size()) {}

  void descend(float value) {
    const Index left = space_->size - walk_.depth();
    if (!share_->keep_going(space_->side)) return;
    // The root branches even for pairs, so that there is work to share.
    const bool may_finish = share_->owns_node() && (walk_.depth() > 0 || left == 1);
    if (may_finish && (left <= 2 || out_of_reach(value, left))) {
      for (const int direction : space_->directions) {
        if (left == 1) finish_last(value, direction);
        if (left == 2) finish_pair(value, direction);
      }
      share_->cover(completions(space_->side - next_index(), left));
      return;
    }
    const Extensions extensions = walk_.extensions(0);
    share_->branch(next_index(), space_->side - left + 1, [&](Index index) {
      if (space_->residual->erased(0, index)) return;
      share_->branch(0, walk_.depth() == 0 ? 1 : 2, [&](Index negative) {
        const int sign = negative == 0 ? 1 : -1;
        walk_.push({.factor = 0, .sign = sign, .index = index});
        descend(value + extensions.gain(index, sign));
        walk_.pop();
      });
    });
  }

 private:
  [[nodiscard]] Index next_index() const {
    return walk_.depth() == 0 ? 0 : walk_.path().back().index + 1;
  }

  [[nodiscard]] float floor() const { return space_->incumbent->floor(); }

  template <class Visit>
  void for_each_sign(Index index, Visit visit) {
    if (space_->residual->erased(0, index)) return;
    const bool first = walk_.depth() == 0;
    visit(1);
    if (!first) visit(-1);
  }

  /// Each further pick gains at most the best single gain, and each cell that holds two different
  /// further picks at most 1. This bites when the signal is strong.
  bool out_of_reach(float value, Index left) {
    const auto cells = [&](Index count) { return std::pow(count, space_->problem->order); };
    const Index depth = walk_.depth();
    const auto picks = static_cast<double>(left);
    const double joint =
        cells(space_->size) - cells(depth) - (picks * (cells(depth + 1) - cells(depth)));
    return std::ranges::all_of(space_->directions, [&](int direction) {
      const float gain =
          best_gains(walk_.extensions(0), direction, next_index(), space_->side, gains_.data());
      return (static_cast<float>(direction) * value) + (picks * gain) + joint < floor();
    });
  }

  /// The last two picks a < b gain what each would alone, plus at most coupling_[a].
  void finish_pair(float value, int direction) {
    const Index begin = next_index();
    const Extensions extensions = walk_.extensions(0);
    if (direction == space_->directions.front()) bound_coupling();
    const float start = static_cast<float>(direction) * value;
    float partner = best_gains(extensions, direction, begin, space_->side, gains_.data());
    const Index count = indices_reaching(gains_.data(), coupling_.data(), floor() - start - partner,
                                         begin, space_->side - 1, found_.data());
    // From the top down, so that the best partner above each survivor comes cheaply.
    partner = std::numeric_limits<float>::lowest();
    Index scanned = space_->side;
    for (Index at = count - 1; at >= 0 && !share_->stopped(); --at) {
      const Index index = found_[at];
      partner =
          std::max(partner, best_gains(extensions, direction, index + 1, scanned, gains_.data()));
      scanned = index + 1;
      for_each_sign(index, [&](int sign) {
        const float gain = extensions.gain(index, sign);
        const float reach =
            start + (static_cast<float>(direction) * gain) + partner + coupling_[index];
        if (reach < floor() || !share_->keep_going(space_->side)) return;
        walk_.push({.factor = 0, .sign = sign, .index = index});
        finish_last(value + gain, direction);
        walk_.pop();
      });
    }
  }

  /// Sums the pair bounds of every multiset over the path.
  void bound_coupling() {
    const Multisets& multisets = space_->table->multisets();
    const std::span<const Pick> path = walk_.path();
    rows_.clear();
    const auto extend = [&](const auto& self, int size, std::size_t from, Index rank) -> void {
      rows_.push_back({multisets.first(size) + rank, 1});
      if (size + 2 == space_->problem->order) return;
      for (std::size_t at = from; at < path.size(); ++at) {
        self(self, size + 1, at, rank + multisets.term(size, path[at].index));
      }
    };
    extend(extend, 0, 0, 0);
    space_->pair_bounds.add_rows(rows_, nullptr, next_index(), coupling_.data());
  }

  void finish_last(float value, int direction) {
    const Index begin = next_index();
    const Extensions extensions = walk_.extensions(0);
    const float start = static_cast<float>(direction) * value;
    if (start + best_gains(extensions, direction, begin, space_->side, last_gains_.data()) <
        floor()) {
      return;
    }
    const Index count = indices_reaching(last_gains_.data(), nullptr, floor() - start, begin,
                                         space_->side, last_found_.data());
    const auto cells = static_cast<Index>(space_->problem->volume(space_->problem->k));
    for (const Index index : std::span(last_found_).first(count)) {
      for_each_sign(index, [&](int sign) {
        const float gain = static_cast<float>(direction) * extensions.gain(index, sign);
        if (start + gain < floor() || !share_->keep_going(64 * cells)) return;
        walk_.push({.factor = 0, .sign = sign, .index = index});
        space_->incumbent->offer(signed_factors(walk_.path(), 1));
        walk_.pop();
      });
    }
  }

  const SymmetricSpace* space_;
  Share* share_;
  Walk walk_;
  std::vector<float> gains_;
  std::vector<float> last_gains_;
  std::vector<float> coupling_;
  std::vector<Index> found_;
  std::vector<Index> last_found_;
  std::vector<WeightedRow> rows_;
};

}  // namespace

void search_symmetric(const Copy& copy, const SpikeProblem& problem, Incumbent& incumbent,
                      const Trade& trade, Monitor& monitor) {
  const SymmetricTable table(*copy.residual, copy.split, monitor);
  const Index side = problem.sizes[0];
  const Index size = problem.k[0];
  // A cell is rounded on its way into a coefficient, a step's sum of rows, and the walk's sums.
  const double rows = std::exp(log_binomial(size + problem.order - 1, problem.order - 2));
  incumbent.screen_with(table.scale(),
                        static_cast<double>(factorial(problem.order) + (2 * size)) + rows);
  const SymmetricSpace space{.residual = copy.residual,
                             .problem = &problem,
                             .table = &table,
                             .incumbent = &incumbent,
                             .pair_bounds = size > 2 ? pair_bounds(table, problem.order) : Fibres(),
                             .directions = problem.directions(),
                             .side = side,
                             .size = size};
  share_out(trade, problem.log_candidates(), monitor, [&](Share& share) {
    SymmetricSearcher searcher(space, share);
    share.work([&] { searcher.descend(0); });
  });
}

}  // namespace planted

#pragma once

#include <span>
#include <vector>

#include "spike/gain_kernels.hpp"
#include "tensor/table.hpp"

namespace planted {

/// The step that both searches share. It holds a vector u with entries in {0, +1, -1} as a stack of
/// picks, and scores every way to extend it from a few rows added to what the shorter vector had.
class Walk {
 public:
  /// With ascending picks, only the indices above the last pick are scored.
  enum class Picks { any_order, ascending };

  explicit Walk(const Table& table, Picks picks = Picks::any_order);

  void push(Pick pick);
  void pop() { path_.pop_back(); }
  void truncate(Index depth) { path_.resize(depth); }

  [[nodiscard]] std::span<const Pick> path() const { return path_; }
  [[nodiscard]] Index depth() const { return std::ssize(path_); }

  /// Valid until a pick on the present path is replaced. Entries at the path's own indices have no
  /// meaning in the symmetric model. The general model needs a pick in every other factor.
  [[nodiscard]] Extensions extensions(int factor) { return compute(depth(), factor); }

 private:
  struct Level {
    bool known = false;
    Extensions extensions{};
    std::vector<float> odd;
    std::vector<float> even;
  };

  const Extensions& compute(Index depth, int factor);

  const Table* table_;
  Picks picks_;
  std::vector<Pick> path_;
  std::vector<Level> levels_;  ///< By depth, then factor.
  RowsByParity rows_;
};

/// The path as one vector per factor, with weights +1 and -1.
std::vector<Factor> signed_factors(std::span<const Pick> path, int factors);

}  // namespace planted

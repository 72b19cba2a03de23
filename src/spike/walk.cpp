#include "spike/walk.hpp"

#include <algorithm>

namespace planted {

Walk::Walk(const Table& table, Picks picks)
    : table_(&table), picks_(picks), levels_(table.factors()) {}

void Walk::push(Pick pick) {
  path_.push_back(pick);
  const Index first = depth() * table_->factors();
  if (std::ssize(levels_) == first) levels_.resize(first + table_->factors());
  for (int factor = 0; factor < table_->factors(); ++factor) levels_[first + factor].known = false;
}

const Extensions& Walk::compute(Index depth, int factor) {
  Level& level = levels_[(depth * table_->factors()) + factor];
  if (level.known) return level.extensions;
  level.extensions = depth == 0 ? Extensions{} : compute(depth - 1, factor);

  rows_.odd.clear();
  rows_.even.clear();
  table_->list_new_rows(path().first(depth), factor, rows_);
  const Fibres& fibres = table_->fibres(factor);
  const Index from = picks_ == Picks::ascending && depth > 0 ? path_[depth - 1].index + 1 : 0;
  const auto update = [&](std::span<const WeightedRow> rows, std::vector<float>& storage,
                          const float*& vector) {
    if (rows.empty()) return;
    if (storage.empty()) storage = padded_vector(fibres.length());
    fibres.add_signed_rows(rows, vector, from, storage.data());
    vector = storage.data();
  };
  update(rows_.odd, level.odd, level.extensions.odd);
  update(rows_.even, level.even, level.extensions.even);
  level.known = true;
  return level.extensions;
}

std::vector<Factor> signed_factors(std::span<const Pick> path, int factors) {
  std::vector<Pick> ascending(path.begin(), path.end());
  std::ranges::sort(ascending, {}, &Pick::index);
  std::vector<Factor> result(factors);
  for (const Pick& pick : ascending) {
    result[pick.factor].support.push_back(pick.index);
    result[pick.factor].weights.push_back(pick.sign);
  }
  return result;
}

}  // namespace planted

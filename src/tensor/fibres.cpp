#include "tensor/fibres.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/row_kernels.hpp"

namespace planted {

template <class Entry>
Fibres Fibres::allocate(Index rows, Index length) {
  const auto buffer = allocate_buffer<Entry>((rows * length) + vector_padding);
  Fibres fibres;
  fibres.storage_ = buffer;
  fibres.entries_ = buffer.get();
  fibres.rows_ = rows;
  fibres.length_ = length;
  return fibres;
}

template Fibres Fibres::allocate<std::int8_t>(Index, Index);
template Fibres Fibres::allocate<float>(Index, Index);

void Fibres::add_rows(std::span<const WeightedRow> rows, const float* base, Index from,
                      float* out) const {
  const RowSum sum{.rows = rows, .length = length_, .from = from, .base = base, .out = out};
  std::visit([&](const auto* entries) { sum_rows(entries, sum); }, entries_);
}

void Fibres::add_signed_rows(std::span<const WeightedRow> rows, const float* base, Index from,
                             float* out) const {
  const auto* const* bytes = std::get_if<std::int8_t*>(&entries_);
  if (bytes == nullptr || rows.size() > most_signed_rows) return add_rows(rows, base, from, out);
  sum_signed_rows(*bytes,
                  {.rows = rows, .length = length_, .from = from, .base = base, .out = out});
}

std::vector<double> Fibres::multiply_gram(Index first_row, std::span<const double> vector) const {
  constexpr Index most_tasks = 32;
  constexpr Index least_task_size = Index{1} << 18U;
  std::vector<float> input = padded_vector(length_);
  std::ranges::copy(vector, input.begin());
  const Index count = rows_ - first_row;
  const Index grain = std::max(divide_up(count, most_tasks), divide_up(least_task_size, length_));
  std::vector<std::vector<float>> parts(divide_up(count, grain));
  parallel_ranges(count, grain, [&](Index begin, Index end) {
    parts[begin / grain] = padded_vector(length_);
    std::visit(
        [&](const auto* entries) {
          add_gram_product(entries + ((first_row + begin) * length_), end - begin, length_,
                           input.data(), parts[begin / grain].data());
        },
        entries_);
  });
  std::vector<double> out(length_);
  for (const auto& part : parts) {
    for (Index column = 0; column < length_; ++column) out[column] += part[column];
  }
  return out;
}

}  // namespace planted

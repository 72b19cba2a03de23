#include "tensor/contraction.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/contraction.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class Entry>
HWY_INLINE auto load_doubles(const Entry* entries) {
  const hn::ScalableTag<double> doubles;
  const auto loaded = hn::LoadU(hn::Rebind<Entry, decltype(doubles)>(), entries);
  if constexpr (std::is_same_v<Entry, double>) {
    return loaded;
  } else {
    return hn::PromoteTo(doubles, loaded);
  }
}

/// How many of the ascending columns vector loads can cover: none unless they are consecutive.
HWY_INLINE std::size_t vector_part(std::span<const Index> columns) {
  if (columns.back() - columns.front() + 1 != std::ssize(columns)) return 0;
  return columns.size() - (columns.size() % hn::Lanes(hn::ScalableTag<double>()));
}

template <class Entry>
HWY_INLINE void add_row(const Entry* row, double weight, std::span<const Index> columns,
                        double* out) {
  const hn::ScalableTag<double> tag;
  std::size_t place = 0;
  for (const std::size_t end = vector_part(columns); place < end; place += hn::Lanes(tag)) {
    const auto entries = load_doubles(row + columns.front() + place);
    hn::StoreU(hn::MulAdd(entries, hn::Set(tag, weight), hn::LoadU(tag, out + place)), tag,
               out + place);
  }
  for (; place < columns.size(); ++place) out[place] += weight * row[columns[place]];
}

template <class Entry>
HWY_INLINE double dot_row(const Entry* row, const Factor& factor) {
  const hn::ScalableTag<double> tag;
  auto sums = hn::Zero(tag);
  std::size_t place = 0;
  for (const std::size_t end = vector_part(factor.support); place < end; place += hn::Lanes(tag)) {
    const auto entries = load_doubles(row + factor.support.front() + place);
    sums = hn::MulAdd(entries, hn::LoadU(tag, &factor.weights[place]), sums);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, sums));
  for (; place < factor.support.size(); ++place) {
    sum += factor.weights[place] * row[factor.support[place]];
  }
  return sum;
}

/// Walks the touched rows in memory order.
template <class Entry>
struct Descent {
  const Geometry* geometry;
  std::span<const Factor> factors;
  int free_mode;
  std::span<const Index> indices;

  void run(int place, const Entry* corner, double weight, double* out) const {
    const int mode = geometry->stored_mode(place);
    const Factor& factor = factor_of(factors, mode);
    const Index stride = geometry->stride(mode);
    if (place == geometry->order() - 1) {
      if (mode == free_mode) return add_row(corner, weight, indices, out);
      *out += weight * dot_row(corner, factor);
    } else if (mode == free_mode) {
      for (const Index index : indices) run(place + 1, corner + (index * stride), weight, out++);
    } else {
      for (std::size_t at = 0; at < factor.support.size(); ++at) {
        run(place + 1, corner + (factor.support[at] * stride), weight * factor.weights[at], out);
      }
    }
  }
};

void contract_part(std::variant<const float*, const double*> data, const Geometry& geometry,
                   std::span<const Factor> factors, int free_mode, std::span<const Index> indices,
                   double* out) {
  if (const auto* singles = std::get_if<0>(&data)) {
    Descent<float>{&geometry, factors, free_mode, indices}.run(0, *singles, 1, out);
  } else {
    Descent<double>{&geometry, factors, free_mode, indices}.run(0, std::get<1>(data), 1, out);
  }
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(contract_part);

namespace {

std::vector<double> contract_rows(std::variant<const float*, const double*> data,
                                  const Geometry& geometry, std::span<const Factor> factors,
                                  int free_mode, std::span<const Index> indices) {
  constexpr Index cells_per_task = 65536;
  Index cells_per_index = 1;
  for (int mode = 0; mode < geometry.order(); ++mode) {
    if (mode != free_mode) cells_per_index *= std::ssize(factor_of(factors, mode).support);
  }
  // Tasks that share a row must each take enough of it to use whole cache lines.
  const Index least = free_mode == geometry.contiguous_mode() ? 128 : 1;
  std::vector<double> result(indices.size());
  parallel_ranges(std::ssize(indices), std::max(least, cells_per_task / cells_per_index),
                  [&](Index begin, Index end) {
                    std::vector<double> sums(end - begin);
                    HWY_DYNAMIC_DISPATCH(contract_part)
                    (data, geometry, factors, free_mode, indices.subspan(begin, end - begin),
                     sums.data());
                    std::ranges::copy(sums, result.begin() + begin);
                  });
  return result;
}

/// How many modes, from the slowest, lie outside the rows. Short modes that are mostly in use join
/// the contiguous one, since a row costs as much to begin as dozens of its entries.
int count_outer_modes(const Geometry& geometry, std::span<const Factor> factors, int free_mode,
                      Index wanted) {
  constexpr Index long_row = 64;
  constexpr Index longest_row = 2048;
  Index cells = 1;
  Index used = 1;
  int outer = geometry.order();
  while (outer > 1 && cells < long_row) {
    const int mode = geometry.stored_mode(outer - 1);
    cells *= geometry.shape()[mode];
    used *= mode == free_mode ? wanted : std::ssize(factor_of(factors, mode).support);
    if (cells > longest_row || cells > 4 * used) break;
    --outer;
  }
  return std::min(outer, geometry.order() - 1);
}

}  // namespace

std::vector<double> contract_dense(std::variant<const float*, const double*> data,
                                   const Geometry& geometry, std::span<const Factor> factors,
                                   int free_mode, std::span<const Index> indices) {
  const int outer = count_outer_modes(geometry, factors, free_mode, std::ssize(indices));
  if (outer == geometry.order() - 1)
    return contract_rows(data, geometry, factors, free_mode, indices);

  std::array<Shape, 2> shapes;  // Of the outer modes, and of a row.
  std::array<std::vector<Factor>, 2> parts;
  int free_place = 0;
  for (int place = 0; place < geometry.order(); ++place) {
    const int mode = geometry.stored_mode(place);
    if (mode == free_mode) free_place = place;
    shapes[place < outer ? 0 : 1].push_back(geometry.shape()[mode]);
    parts[place < outer ? 0 : 1].push_back(mode == free_mode ? Factor() : factor_of(factors, mode));
  }
  const Geometry row(shapes[1], Layout::c);
  shapes[0].push_back(row.cells());
  const Geometry folded(shapes[0], Layout::c);
  parts[0].push_back({every_index(row.cells()), std::vector<double>(row.cells())});
  Factor& joint = parts[0].back();
  if (free_place >= outer) {
    const std::vector<double> sum = contract_rows(data, folded, parts[0], outer, joint.support);
    return contract_rows(sum.data(), row, parts[1], free_place - outer, indices);
  }
  for_each_cell(parts[1], row.order(), no_mode,
                [&](const Cell& cell, double weight) { joint.weights[row.offset(cell)] = weight; });
  return contract_rows(data, folded, parts[0], free_place, indices);
}

}  // namespace planted
#endif

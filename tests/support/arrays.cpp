#include "support/arrays.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <random>

#include "planted/error.hpp"

namespace planted::testing {
namespace {

template <class Entry>
Tensor store_as(const Array& array, Layout layout) {
  const auto entries = std::make_shared<std::vector<Entry>>(array.entries.size());
  const Array reversed{{array.shape.rbegin(), array.shape.rend()}, {}};
  for (Index at = 0; at < std::ssize(array.entries); ++at) {
    std::vector<Index> cell = array.cell(at);
    std::ranges::reverse(cell);
    (*entries)[layout == Layout::c ? at : reversed.offset(cell)] =
        static_cast<Entry>(array.entries[at]);
  }
  return {{static_cast<const Entry*>(entries->data()), array.shape, layout}, entries};
}

template <class Visit>
void visit_block(const Shape& shape, const std::vector<Factor>& factors, const Visit& visit,
                 std::size_t mode = 0, Index offset = 0, double weight = 1) {
  if (mode == shape.size()) {
    visit(offset, weight);
    return;
  }
  const Factor& factor = factors[mode % factors.size()];
  for (std::size_t at = 0; at < factor.support.size(); ++at) {
    visit_block(shape, factors, visit, mode + 1, (offset * shape[mode]) + factor.support[at],
                weight * factor.weights[at]);
  }
}

}  // namespace

Array Array::zeros(const Shape& shape) {
  return {shape, std::vector<double>(
                     std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies()))};
}

Array Array::gaussian(const Shape& shape, std::uint64_t seed) {
  Array array = zeros(shape);
  std::mt19937_64 random(seed);
  // Floats, so that both precisions hold the same array.
  std::normal_distribution<float> normal;
  for (double& entry : array.entries) entry = normal(random);
  return array;
}

Array Array::copy_of(const TensorView& view) {
  Array array = zeros(view.shape);
  std::visit(
      [&](const auto* data) { std::copy_n(data, array.entries.size(), array.entries.begin()); },
      view.data);
  return array;
}

Index Array::offset(std::span<const Index> cell) const {
  Index sum = 0;
  for (std::size_t mode = 0; mode < shape.size(); ++mode) sum = (sum * shape[mode]) + cell[mode];
  return sum;
}

std::vector<Index> Array::cell(Index offset) const {
  std::vector<Index> indices(shape.size());
  for (Index mode = std::ssize(shape) - 1; mode >= 0; --mode) {
    indices[mode] = offset % shape[mode];
    offset /= shape[mode];
  }
  return indices;
}

Tensor Array::stored(Precision precision, Layout layout) const {
  return precision == Precision::float32 ? store_as<float>(*this, layout)
                                         : store_as<double>(*this, layout);
}

void Array::add(const Spike& spike) {
  visit_block(shape, spike.modes,
              [&](Index at, double weight) { entries[at] += spike.strength * weight; });
}

double Array::value(const std::vector<Factor>& factors) const {
  double sum = 0;
  visit_block(shape, factors, [&](Index at, double weight) { sum += weight * entries[at]; });
  return sum;
}

std::vector<Factor> sign_vectors(const std::vector<Index>& allowed, Index count) {
  std::vector<Factor> vectors{{}};
  for (Index size = 0; size < count; ++size) {
    std::vector<Factor> longer;
    for (const Factor& vector : vectors) {
      for (const Index index : allowed) {
        if (size > 0 && index <= vector.support.back()) continue;
        for (int sign = 1; sign >= (size == 0 ? 1 : -1); sign -= 2) {
          longer.push_back(vector);
          longer.back().support.push_back(index);
          longer.back().weights.push_back(sign);
        }
      }
    }
    vectors = std::move(longer);
  }
  return vectors;
}

Spike enumerate_best(const Array& array, const std::vector<std::vector<Factor>>& choices,
                     const std::function<double(double)>& merit) {
  Spike best;
  double best_merit = -std::numeric_limits<double>::infinity();
  std::vector<Factor> chosen(choices.size());
  const std::function<void(std::size_t)> choose = [&](std::size_t factor) {
    if (factor < choices.size()) {
      for (const Factor& choice : choices[factor]) {
        chosen[factor] = choice;
        choose(factor + 1);
      }
      return;
    }
    const double value = array.value(chosen);
    if (merit(value) > best_merit ||
        (merit(value) == best_merit && supports(chosen) < supports(best.modes))) {
      best_merit = merit(value);
      best = {value, chosen};
    }
  };
  choose(0);
  return best;
}

std::vector<Index> indices_below(Index size) {
  std::vector<Index> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<std::vector<Index>> supports(const std::vector<Factor>& factors) {
  std::vector<std::vector<Index>> lists(factors.size());
  std::ranges::transform(factors, lists.begin(), &Factor::support);
  return lists;
}

void on_every_instruction_set(const std::function<void()>& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::string rejection(const std::function<void()>& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace planted::testing

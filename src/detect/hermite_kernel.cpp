#include "detect/hermite_kernel.hpp"

#include <array>

#include "tensor/fibres.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "detect/hermite_kernel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// With G_d for d! times the term, G_(d + 1) = gain value G_d - d strength^2 G_(d - 1).
void add_hermite_terms(const HermiteSeries& series, const float* values, Index count, double* even,
                       double* odd) {
  const hn::CappedTag<double, vector_padding / 2> tag;
  std::array<double, most_test_degree + 1> factors{series.weight};
  for (int d = 1; d <= series.degree; ++d) factors[d] = factors[d - 1] / d;
  const auto fall = hn::Set(tag, series.squared_strength);
  for (Index at = 0; at < count; at += static_cast<Index>(hn::Lanes(tag))) {
    const auto loaded = hn::LoadU(hn::Rebind<float, decltype(tag)>(), values + at);
    const auto rise = hn::Mul(hn::PromoteTo(tag, loaded), hn::Set(tag, series.gain));
    auto before = hn::Set(tag, 1);
    auto term = rise;
    auto falls = fall;
    for (int d = 1; d <= series.degree; ++d) {
      double* sums = (d % 2 == 0 ? even : odd) + at;
      hn::StoreU(hn::MulAdd(term, hn::Set(tag, factors[d]), hn::LoadU(tag, sums)), tag, sums);
      const auto next = hn::NegMulAdd(falls, before, hn::Mul(rise, term));
      before = term;
      term = next;
      falls = hn::Add(falls, fall);
    }
  }
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(add_hermite_terms);

void add_hermite_terms(const HermiteSeries& series, const float* values, Index count, double* even,
                       double* odd) {
  HWY_DYNAMIC_DISPATCH(add_hermite_terms)(series, values, count, even, odd);
}

}  // namespace planted
#endif

#include <algorithm>
#include <array>
#include <numbers>

#include "core/random.hpp"
#include "core/threefry.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/normal.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t blocks_per_batch = normal_batch_size / 4;
constexpr std::int64_t pairs_per_batch = normal_batch_size / 2;

/// Box-Muller on one batch of random words.
HWY_FLATTEN void draw_batch(RandomKey key, std::int64_t batch, float* out) {
  std::array<std::int32_t, normal_batch_size> words;
  const std::uint64_t position = batch * blocks_per_batch;
  const auto high = static_cast<std::uint32_t>(position >> 32U);
  const auto low = static_cast<std::uint32_t>(position);
  for (std::uint32_t block = 0; block < blocks_per_batch; ++block) {
    const auto drawn = random_block(key, high, low + block);
    for (int word = 0; word < 4; ++word) {
      words[(word * blocks_per_batch) + block] = static_cast<std::int32_t>(drawn[word]);
    }
  }
  const hn::CappedTag<float, 16> tag;
  const hn::RebindToSigned<decltype(tag)> integers;
  for (std::size_t pair = 0; pair < pairs_per_batch; pair += hn::Lanes(tag)) {
    const auto first = hn::ConvertTo(tag, hn::LoadU(integers, &words[pair]));
    const auto second = hn::ConvertTo(tag, hn::LoadU(integers, &words[pairs_per_batch + pair]));
    const auto uniform =
        hn::Mul(hn::Add(hn::Abs(first), hn::Set(tag, 0.25F)), hn::Set(tag, 0x1p-31F));
    const auto radius = hn::Sqrt(hn::Abs(hn::Mul(hn::Set(tag, 2.0F), hn::Log(tag, uniform))));
    const auto angle = hn::Mul(second, hn::Set(tag, std::numbers::pi_v<float> * 0x1p-31F));
    hn::StoreU(hn::Mul(radius, hn::Cos(tag, angle)), tag, out + pair);
    hn::StoreU(hn::Mul(radius, hn::Sin(tag, angle)), tag, out + pairs_per_batch + pair);
  }
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(draw_batch);

void fill_normal(RandomKey key, std::int64_t first, std::span<float> out) {
  // A call often resumes in the batch where the last one ended.
  thread_local struct {
    RandomKey key{};
    std::int64_t number = -1;
    std::array<float, normal_batch_size> draws{};
  } batch;
  for (std::int64_t done = 0; done < std::ssize(out);) {
    const std::int64_t number = (first + done) / normal_batch_size;
    const std::int64_t skipped = (first + done) % normal_batch_size;
    const std::int64_t taken = std::min(std::ssize(out) - done, normal_batch_size - skipped);
    if (taken == normal_batch_size) {
      HWY_DYNAMIC_DISPATCH(draw_batch)(key, number, &out[done]);
    } else {
      if (batch.number != number || batch.key != key) {
        HWY_DYNAMIC_DISPATCH(draw_batch)(key, number, batch.draws.data());
        batch.key = key;
        batch.number = number;
      }
      std::copy_n(batch.draws.begin() + skipped, taken, out.begin() + done);
    }
    done += taken;
  }
}

}  // namespace planted
#endif

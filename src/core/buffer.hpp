#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace planted {

/// In bytes.
double installed_memory();

/// Zeroed bytes, on huge pages where the system has them. Throws InputError if they cannot fit.
std::shared_ptr<void> allocate_pages(std::size_t bytes);

/// A large zeroed array. Pages are first touched by the threads that fill them, and huge pages
/// spare random row reads most of their address translation.
template <class Entry>
std::shared_ptr<Entry> allocate_buffer(std::int64_t count) {
  return std::static_pointer_cast<Entry>(allocate_pages(count * sizeof(Entry)));
}

/// Starts fetching a range's first few cache lines, after which the processor follows by itself.
template <class Entry>
[[gnu::always_inline]] inline void prefetch_start(const Entry* entries, std::int64_t count) {
  constexpr std::int64_t per_line = 64 / sizeof(Entry);
  const std::int64_t end = std::min(count, 8 * per_line);
  for (std::int64_t at = 0; at < end; at += per_line) __builtin_prefetch(entries + at);
  if (end > 0) __builtin_prefetch(entries + end - 1);
}

}  // namespace planted

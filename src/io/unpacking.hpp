#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "io/file_access.hpp"

// Bytes whose number is not known until they have all come.
namespace planted {

/// Grows without copying its pages.
class GrowingBytes {
 public:
  /// Room for more, which added() then keeps. Throws InputError beyond half the memory.
  std::span<char> room();
  void added(std::size_t count) { size_ += count; }
  [[nodiscard]] std::size_t size() const { return size_; }
  MappedFile finish();

 private:
  struct Free {
    void operator()(char* bytes) const;
  };

  std::unique_ptr<char, Free> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Whether a zlib stream fails to inflate, or to match its checksum. One that stops short does not.
bool is_damaged_zlib(std::string_view bytes);

/// Deflate cannot shrink data further than this.
inline constexpr double most_deflation = 1032;

}  // namespace planted

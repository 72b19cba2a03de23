#include "io/unpacking.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <vector>

#include "core/buffer.hpp"

namespace planted {
namespace {

constexpr std::string_view gzip_magic = "\x1F\x8B";

/// Half the machine's memory, since what is parsed from them needs room too.
double most_held_bytes() { return installed_memory() / 2; }

/// Stops a file that is far too large early, once enough has come out to judge its rate.
void check_unpacked_size(std::size_t unpacked_size, std::size_t taken, std::size_t whole) {
  const double expected = static_cast<double>(unpacked_size) * whole / taken;
  require(unpacked_size < most_held_bytes() / 64 || expected <= most_held_bytes(),
          "it unpacks to about {:.3g} GB, and the most is {:.3g} GB, half the machine's memory; "
          "unpack it with gunzip",
          expected / 1e9, most_held_bytes() / 1e9);
}

class Inflater {
 public:
  /// Takes zlib's wrapper or gzip's.
  explicit Inflater(std::string_view bytes) : rest_(bytes) {
    constexpr int either_wrapper = 32;
    if (inflateInit2(&stream_, either_wrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater(Inflater&&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  Inflater& operator=(Inflater&&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  /// Returns zlib's status, and the number of bytes that it gave. After an end it starts afresh.
  std::pair<int, std::size_t> fill(std::span<char> room) {
    const std::string_view part = rest_.substr(0, 1U << 24U);
    stream_.next_in = reinterpret_cast<const Bytef*>(part.data());
    stream_.avail_in = part.size();
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = room.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    rest_.remove_prefix(part.size() - stream_.avail_in);
    if (status == Z_STREAM_END) inflateReset(&stream_);
    return {status, room.size() - stream_.avail_out};
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  z_stream stream_{};
  std::string_view rest_;
};

}  // namespace

void GrowingBytes::Free::operator()(char* bytes) const { std::free(bytes); }

std::span<char> GrowingBytes::room() {
  require(size_ <= most_held_bytes(),
          "the input is longer than {:.3g} GB, half the machine's memory; save it as a plain file",
          most_held_bytes() / 1e9);
  if (size_ == capacity_) {
    capacity_ += std::max<std::size_t>(1U << 16U, capacity_ / 2);
    char* const old = bytes_.release();
    char* const grown = static_cast<char*>(std::realloc(old, capacity_));
    bytes_.reset(grown != nullptr ? grown : old);
    if (grown == nullptr) throw std::bad_alloc();
  }
  return {bytes_.get() + size_, std::min<std::size_t>(capacity_ - size_, 1U << 24U)};
}

MappedFile GrowingBytes::finish() {
  const std::string_view bytes(bytes_.get(), size_);
  return {bytes, std::move(bytes_)};
}

MappedFile unpacked(const MappedFile& file) {
  if (!file.bytes.starts_with(gzip_magic)) return file;
  GrowingBytes out;
  for (Inflater inflater(file.bytes);;) {
    const auto [status, count] = inflater.fill(out.room());
    require(status == Z_OK || status == Z_STREAM_END, "its gzip compression is {}",
            status == Z_BUF_ERROR ? "truncated" : "damaged");
    out.added(count);
    check_unpacked_size(out.size(), file.bytes.size() - inflater.rest().size(), file.bytes.size());
    // Another member may follow, as bgzip and cat make, or the zeros of a tape block.
    if (status == Z_STREAM_END && inflater.rest().find_first_not_of('\0') == std::string_view::npos)
      return out.finish();
  }
}

bool is_damaged_zlib(std::string_view bytes) {
  Inflater inflater(bytes);
  std::vector<char> room(1U << 18U);
  int status = Z_OK;
  while (status == Z_OK) status = inflater.fill(room).first;
  return status == Z_DATA_ERROR;
}

}  // namespace planted

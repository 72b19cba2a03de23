#include "io/file_access.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include "core/require.hpp"
#include "io/unpacking.hpp"
#include "planted/files.hpp"

namespace planted {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { (void)std::fclose(file); })>;

void check_call(bool succeeded, std::string_view action, const fs::path& path) {
  if (succeeded) return;
  const std::string cause = std::generic_category().message(errno);
  reject("cannot {} {}: {}", action, path.string(), cause);
}

void write_parts(const File& file, const fs::path& path,
                 const std::function<void(const ByteSink&)>& give_parts) {
  check_call(file != nullptr, "write", path);
  give_parts([&](std::string_view part) {
    check_call(std::fwrite(part.data(), 1, part.size(), file.get()) == part.size(), "write", path);
  });
  check_call(std::fflush(file.get()) == 0, "write", path);
}

/// Devices and pipes are written to, not replaced.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

/// Writing through a link replaces the file that it points to.
fs::path destination(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  require(!error, "cannot write {}: {}", path.string(), error.message());
  return resolved;
}

}  // namespace

MappedFile map_file(const fs::path& path) {
  struct stat status{};
  check_call(stat(path.c_str(), &status) == 0, "read", path);
  require(S_ISREG(status.st_mode), "cannot read {}: it is {}", path.string(),
          S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
  const auto size = static_cast<std::size_t>(status.st_size);
  require(size > 0, "{} is empty", path.string());
  const File file(std::fopen(path.c_str(), "rbe"));
  check_call(file != nullptr, "read", path);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  check_call(start != MAP_FAILED, "map", path);
  return {{static_cast<const char*>(start), size},
          std::shared_ptr<void>(start, [size](void* pages) { munmap(pages, size); }),
          true};
}

void MappedFile::release(std::string_view part) const {
  if (!on_disk) return;
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(part.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<char*>(part.data() - lead), lead + part.size(), MADV_DONTNEED);
}

MappedFile bytes_in_memory(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {*kept, kept};
}

MappedFile map_or_copy(const fs::path& path) {
  if (path != "-" && !is_stream(path)) return map_file(path);
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"));
  check_call(path == "-" || opened != nullptr, "read", path);
  GrowingBytes bytes;
  while (true) {
    const std::span<char> room = bytes.room();
    const ssize_t size =
        read(opened ? fileno(opened.get()) : STDIN_FILENO, room.data(), room.size());
    check_call(size >= 0, "read", path);
    if (size == 0) return bytes.finish();
    bytes.added(size);
  }
}

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  const fs::path target = destination(path);
  require(!fs::is_directory(target), "cannot write {}: it is a folder", path.string());
  check_call(access(target.parent_path().c_str(), W_OK | X_OK) == 0, "write", path);
  check_call(!fs::exists(target) || access(target.c_str(), W_OK) == 0, "write", path);
}

void write_atomically(const fs::path& path,
                      const std::function<void(const ByteSink&)>& give_parts) {
  if (is_stream(path)) return write_parts(File(std::fopen(path.c_str(), "wbe")), path, give_parts);
  check_writable(path);
  const fs::path target = destination(path);
  const fs::path draft =
      target.parent_path() / fmt::format(".planted-{:08x}.part", std::random_device()());
  // A file without a name goes with the program, however that ends. Not every file system has them.
  const int nameless = open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  const File file(nameless >= 0 ? fdopen(nameless, "wb") : std::fopen(draft.c_str(), "wbxe"));
  check_call(file != nullptr, "write", path);
  try {
    const int descriptor = fileno(file.get());
    if (struct stat old{}; stat(target.c_str(), &old) == 0) fchmod(descriptor, old.st_mode);
    write_parts(file, path, give_parts);
    check_call(fsync(descriptor) == 0, "write", path);
    check_call(nameless < 0 || linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", nameless).c_str(),
                                      AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0,
               "write", path);
    check_call(std::rename(draft.c_str(), target.c_str()) == 0, "write", path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

void write_atomically(const fs::path& path, std::initializer_list<std::string_view> parts) {
  write_atomically(path, [&](const ByteSink& write) {
    for (const std::string_view part : parts) write(part);
  });
}

void write_text(const fs::path& path, std::string_view text) { write_atomically(path, {text}); }

}  // namespace planted

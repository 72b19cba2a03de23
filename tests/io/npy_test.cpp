#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "planted/files.hpp"
#include "support/arrays.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

std::string with_header(std::string header, std::size_t entry_bytes) {
  header.resize(117, ' ');
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + '\n' +
         std::string(entry_bytes, '\0');
}

std::string failure(const std::string& bytes) {
  const Scratch scratch;
  return rejection([&] { (void)read_npy(scratch.write("bad.npy", bytes)); });
}

TEST(Npy, ReadsWhatNumPyWrote) {
  const Tensor singles = read_npy(fixture("c_float32.npy"));
  EXPECT_EQ(singles.view.shape, (Shape{2, 3, 4}));
  EXPECT_EQ(singles.view.layout, Layout::c);
  EXPECT_EQ(std::get<const float*>(singles.view.data)[23], 23);

  const Tensor doubles = read_npy(fixture("fortran_float64_v2.npy"));
  EXPECT_EQ(doubles.view.shape, (Shape{2, 3, 4}));
  EXPECT_EQ(doubles.view.layout, Layout::fortran);
  EXPECT_EQ(std::get<const double*>(doubles.view.data)[1], 12);
}

TEST(Npy, WritesTheBytesThatNumPyDoes) {
  const Scratch scratch;
  write_npy(scratch.path("copy.npy"), read_npy(fixture("c_float32.npy")).view);
  EXPECT_EQ(contents(scratch.path("copy.npy")), contents(fixture("c_float32.npy")));
}

TEST(Npy, KeepsLayoutAndPrecisionThroughARoundTrip) {
  const Scratch scratch;
  const Tensor tensor =
      Array::gaussian({3, 1, 5, 2}, 1).stored(Precision::float64, Layout::fortran);
  write_npy(scratch.path("a.npy"), tensor.view);
  const Tensor back = read_npy(scratch.path("a.npy"));
  EXPECT_EQ(back.view.layout, Layout::fortran);
  EXPECT_EQ(Array::copy_of(back.view).entries, Array::copy_of(tensor.view).entries);
}

TEST(Npy, AcceptsOtherWritersHeaders) {
  for (const char* header : {R"({"shape":(2,3),"fortran_order":False,"descr":"<f4"})",
                             "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L,), }"}) {
    EXPECT_EQ(failure(with_header(header, 24)), "accepted");
  }
}

TEST(Npy, EveryTruncationIsReported) {
  const std::string whole = contents(fixture("c_float32.npy"));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(failure(whole.substr(0, size)), HasSubstr("truncated")) << size;
  }
}

TEST(Npy, OtherFaultsAreNamed) {
  const auto header = [](const std::string& type, const std::string& shape) {
    return with_header("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}",
                       24);
  };
  for (const auto& [bytes, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "is empty"},
           {"1,2,3\n4,5,6\n", "not a .npy file"},
           {"PK\x03\x04", ".npz"},
           {header("'<c8'", "(3, 1)"), "dtype is \"<c8\""},
           {header("'|O'", "(3, 1)"), "dtype is \"|O\""},
           {header("[('shape', '<f4')]", "(2, 3)"), "records"},
           {header("'<f4'", "(6,)"), "order 1"},
           {header("'<f4'", "()").substr(0, 132), "order 0"},
           {header("'<f4'", "(-2, -3)"), "at least one index"},
           {header("'<f4'", "(2, 3"), "damaged"},
           {header("'<f4'", "(2, 2)"), "8 bytes after"},
           {header("'<f4'", "(4294967296, 4294967296)"), "no machine can hold"},
           {header("'<f4'", "(65536, 65536, 6)"), "needs 103079215104 bytes"},
           {header("'<f4'", "(99999999999999999999, 2)"), "damaged"}}) {
    EXPECT_THAT(failure(bytes), HasSubstr(message));
  }
  EXPECT_THAT(rejection([] { (void)read_npy(fixture("absent.npy")); }), HasSubstr("No such file"));
  EXPECT_THAT(rejection([] { (void)read_npy(fixture("")); }), HasSubstr("a folder"));
}

TEST(Files, ReplacingKeepsLinksAndPermissionsAndLeavesNoDraft) {
  const Scratch scratch;
  const fs::path file = scratch.write("result", "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, scratch.path("link"));
  write_text(scratch.path("link"), "new");
  EXPECT_EQ(contents(file), "new");
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 2);
  EXPECT_THAT(rejection([&] { write_text(scratch.path("absent/file"), ""); }),
              HasSubstr("No such file"));
}

}  // namespace
}  // namespace planted::testing

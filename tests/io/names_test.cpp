#include "planted/names.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/arrays.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;
using NameFiles = std::vector<std::pair<std::string, std::string>>;

std::vector<ModeNames> names_of(const NameFiles& files, const Shape& shape = {3, 2}) {
  const Scratch scratch;
  std::vector<std::filesystem::path> paths;
  for (const auto& [name, text] : files) paths.push_back(scratch.write(name, text));
  return read_names(paths, shape);
}

TEST(Names, EveryFormGivesTheSame) {
  const std::vector<ModeNames> expected{{"gene", {"a, b", "007", "é"}}, {"time", {"0.5", "2"}}};
  for (const NameFiles& files : std::vector<NameFiles>{
           {{"n.json", R"({"dims": ["gene", "time"], "ticks": [["a, b", "007", "é"], [0.5, 2]]})"}},
           {{"n.json", R"({"gene": ["a, b", "007", "é"], "time": ["0.5", 2]})"}},
           {{"n.csv", "\xEF\xBB\xBFgene,time\r\n\"a, b\",0.5\r\n007,2\r\né,\r\n"}},
           {{"n.csv", "gene;time\na, b;0.5\n007;2\né\n\n"}},
           {{"n.csv", ",gene,time\n0,\"a, b\",0.5\n1,007,2\n2,é,\n"}},
           {{"n.tsv", "gene\ttime\na, b\t0.5\n007\t2\né\t"}}}) {
    EXPECT_EQ(names_of(files), expected) << files[0].second;
  }
}

TEST(Names, AListNamesTheModeOfItsLength) {
  using Modes = std::vector<ModeNames>;
  const ModeNames pair{"", {"x", "y, z"}};
  const ModeNames other{"", {"u", "v"}};
  EXPECT_EQ(names_of({{"n.txt", "x\ny, z\n"}}), (Modes{{}, pair}));
  EXPECT_EQ(names_of({{"n.json", R"([null, ["x", "y, z"]])"}}), (Modes{{}, pair}));
  EXPECT_EQ(names_of({{"n.txt", "x\ny, z\n"}}, {2, 2, 2}), Modes(3, pair));
  EXPECT_EQ(names_of({{"a.txt", "x\ny, z"}, {"b.json", R"(["u", "v"])"}}, {2, 2}),
            (Modes{pair, other}));
  EXPECT_EQ(names_of({{"n.txt", "a, b\nc, d\n"}}, {2, 2}), Modes(2, {"", {"a, b", "c, d"}}));
  EXPECT_EQ(names_of({{"n.csv", ",gene\n0,u\n1,v\n"}}), (Modes{{}, {"gene", other.indices}}));
  EXPECT_EQ(names_of({{"n.json", R"({"1": ["u", "v"], "0": null})"}})[1].indices, other.indices);
  EXPECT_EQ(names_of({{"n.txt", "gene\nu\nv\n"}}, {2, 5}), (Modes{{"gene", other.indices}, {}}));
}

TEST(Names, AFileThatDoesNotFitIsRefused) {
  for (const auto& test : std::vector<std::pair<NameFiles, std::string>>{
           {{{"n.txt", "a\n"}}, "no unnamed mode of the 3 x 2 array"},
           {{{"n.csv", "a,x\nb,y\nc,z\n"}}, "3 entries for mode 1, whose size is 2"},
           {{{"n.csv", "a,x,p\nb,y,\nc,,\n"}}, "3 columns, but the array has 2 modes"},
           {{{"n.csv", "gene\nu\nv\n"}}, "another if the first is a title"},
           {{{"n.json", "[[1], [2], [3]]"}}, "names for 3 modes"},
           {{{"n.json", "[[1, 2, [3]], []]"}}, "where text is needed"},
           {{{"n.json", "{"}}, "not a JSON list or object"},
           {{{"n.json", std::string(100000, '[')}}, "nested too deeply"},
           {{{"n.txt", "caf\xE9\nb\n"}}, "UTF-8"},
           {{{"n.txt", "\n\n"}}, "no names"}}) {
    EXPECT_THAT(rejection([&] { names_of(test.first); }), HasSubstr(test.second));
  }
}

}  // namespace
}  // namespace planted::testing

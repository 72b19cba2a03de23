#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "planted/info.hpp"
#include "support/arrays.hpp"
#include "support/npy_bytes.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

RecoverInput input_in(std::string_view bytes, const InputOptions& options = {}) {
  return read_recover_input(Scratch().write("input", bytes), options);
}

std::string input_fault(std::string_view bytes, const InputOptions& options = {}) {
  return rejection([&] { (void)input_in(bytes, options); });
}

Array in_c_order(const TensorView& view) {
  Array array = Array::copy_of(view);
  if (view.layout == Layout::c) return array;
  const Array reversed{{view.shape.rbegin(), view.shape.rend()}, array.entries};
  for (Index at = 0; at < std::ssize(array.entries); ++at) {
    const Shape cell = array.cell(at);
    array.entries[at] = reversed.entries[reversed.offset(Shape(cell.rbegin(), cell.rend()))];
  }
  return array;
}

Array dense_in(const RecoverInput& input) { return in_c_order(std::get<Tensor>(input.data).view); }

std::vector<double> matrix_in(std::string_view bytes,
                              const std::optional<std::string>& variable = {}) {
  const DataTable table = read_table(Scratch().write("input", bytes), {.variable = variable});
  return in_c_order(table.values.view).entries;
}

TEST(Inputs, HalvesAndLargeIntegersAreExact) {
  EXPECT_THAT(
      matrix_in(npy_bytes<std::uint16_t>("<f2", "(5,)", {0x3C00, 0xC100, 1, 0x7BFF, 0x7E00})),
      ElementsAre(1, -2.5, 0x1p-24, 65504, IsNan()));
  EXPECT_THAT(matrix_in(npy_bytes<std::int64_t>("<i8", "(2,)", {16777217, INT64_MIN})),
              ElementsAre(16777217, -0x1p63));
  EXPECT_THAT(input_fault(npy_bytes<std::int64_t>("<i8", "(1,)", {-9007199254740993})),
              HasSubstr("-9007199254740993, which float64 would round"));
}

TEST(Inputs, ArchivesGiveTheArrayThatIsNamed) {
  for (const char* name : {"arrays.npz", "arrays_v5.mat", "arrays_v73.mat"}) {
    const std::string bytes = contents(fixture(name));
    const Array cube = dense_in(input_in(bytes, {.table = {.variable = "cube"}}));
    EXPECT_THAT(cube.shape, ElementsAre(2, 3, 4)) << name;
    for (std::size_t at = 0; at < cube.entries.size(); ++at) EXPECT_EQ(cube.entries[at], at);
    for (const std::string variable : {"matrix", "sparse", "study.matrix"}) {
      EXPECT_THAT(matrix_in(bytes, variable), ElementsAre(0, 1.5, 0, -2, 0, 4)) << name;
      if (name == std::string_view("arrays.npz")) break;
    }
    EXPECT_THAT(input_fault(bytes),
                HasSubstr(R"(--variable: "cube" (2 x 3 x 4), "matrix" (2 x 3))"));
    EXPECT_THAT(input_fault(bytes, {.table = {.variable = "note"}}), HasSubstr("no array of real"));
    for (std::size_t size = 140; size < bytes.size(); size += 97) {
      EXPECT_THAT(input_fault(bytes.substr(0, size), {.table = {.variable = "cube"}}),
                  HasSubstr("truncated"))
          << name << size;
    }
  }
  EXPECT_THAT(input_fault(contents(fixture("overstated.npz"))), HasSubstr("a 50000 x 50000 array"));
  std::string flipped = contents(fixture("arrays_v5.mat"));
  flipped.back() ^= 1;
  EXPECT_THAT(input_fault(flipped, {.table = {.variable = "study.matrix"}}), HasSubstr("damaged"));
  EXPECT_THAT(matrix_in(contents(fixture("sparse.npz"))), ElementsAre(0, 1.5, 0, -2, 0, 4));
}

TEST(Inputs, MatrixMarketFillsInTheOtherTriangle) {
  const auto market = [](std::string_view rest) {
    return fmt::format("%%MatrixMarket matrix {}", rest);
  };
  EXPECT_THAT(matrix_in(market("coordinate pattern symmetric\n% note\n2 2 2\n2 1\n2 2\n")),
              ElementsAre(0, 1, 1, 1));
  EXPECT_THAT(matrix_in(market("coordinate real skew-symmetric\n2 2 1\n2 1 3\n")),
              ElementsAre(0, -3, 3, 0));
  EXPECT_THAT(matrix_in(market("array integer symmetric\n2 2\n1\n2\n3\n")),
              ElementsAre(1, 2, 2, 3));
  EXPECT_THAT(matrix_in(market("ARRAY real skew-symmetric\r\n3 3\r\n1\r\n2\r\n3")),
              ElementsAre(0, -1, -2, 1, 0, -3, 2, 3, 0));
  for (const auto& [rest, words] : std::vector<std::pair<std::string, std::string>>{
           {"coordinate complex general\n1 1 1\n1 1 1 1\n", "complex"},
           {"coordinate real general\n2 2 2\n1 1 1\n", "declares 2 entries, but has 1"},
           {"coordinate real general\n2 2 1\n0 1 1\n", "start at 1"},
           {"coordinate real general\n2 2 1\n3 1 1\n", "declares the shape 2 x 2"},
           {"array real symmetric\n999999 999999\n1\n", "has 1 entries"},
           {"coordinate real general\n9999999 9999999 1\n1 1 1\n", "needs 8e+05 GB"}}) {
    EXPECT_THAT(rejection([bytes = market(rest)] { (void)matrix_in(bytes); }), HasSubstr(words));
  }
}

TEST(Inputs, ALongTableBecomesAnArrayWithNames) {
  for (const char* text :
       {"gene,tissue,time,value\nb,liver,10,1\nb,liver,2,2\nb,lung,2,3\na,lung,10,4\na,liver,2,5\n"
        "a,liver,10,NA\n",
        ";gene;tissue;time;level\n0;b;liver;10;1\n1;b;liver;2;2,0\n2;b;lung;2;3\n3;a;lung;10;4\n"
        "4;a;liver;2;5\n5;a;liver;10;\n",
        "value gene tissue time\n1 b liver 10\n2 b liver 2\n3 b lung 2.0\n4 a lung 10\n5 a liver "
        "2\n"}) {
    const RecoverInput input = input_in(text);
    EXPECT_THAT(dense_in(input).entries, ElementsAre(2, 1, 3, IsNan(), 5, IsNan(), IsNan(), 4))
        << text;
    EXPECT_THAT(input.names(),
                ElementsAre(ModeNames{"gene", {"b", "a"}}, ModeNames{"tissue", {"liver", "lung"}},
                            ModeNames{"time", {"2", "10"}}));
  }
}

/// A full 5 x 4 x 3 table. The pattern gets the three indices, a value, a running number that
/// starts again for each gene, and a small number in no order.
std::string full_long_table(std::string header, std::string_view pattern) {
  for (int row = 0; row < 60; ++row) {
    header += fmt::format(fmt::runtime(pattern), row / 12, row / 3 % 4, row % 3, row + 0.5,
                          row % 12, row * row % 7);
  }
  return header;
}

TEST(Inputs, FurtherColumnsOfALongTableAreNoModes) {
  for (const auto& [header, pattern] : std::vector<std::pair<std::string, std::string>>{
           {"gene,tissue,time,value,sd\n", "g{0},t{1},{2},{3},0.{5}1\n"},
           {"gene,tissue,time,n,value,flag\n", "g{0},t{1},{2},{5},{3},f{5}\n"},
           {",gene,tissue,time,value\n", "{4},g{0},t{1},{2},{3}\n"},
           {"gene,sample,tissue,time,value\n", "g{0},s{4},t{1},{2},{3}\n"},
           {"Var1,Var2,Var3,Freq\n", "v{0},v{1},v{2},{3}\n"},
           {"id,tissue,time,value\n", "123456789012345678{0},t{1},{2},{3}\n"}}) {
    const Array array = dense_in(input_in(full_long_table(header, pattern)));
    ASSERT_THAT(array.shape, ElementsAre(5, 4, 3)) << header;
    for (int cell = 0; cell < 60; ++cell) EXPECT_EQ(array.entries[cell], cell + 0.5) << header;
  }
  EXPECT_THAT(
      input_fault(full_long_table("gene,tissue,time,expr,batch\n", "g{0},t{1},{2},{5},1\n")),
      HasSubstr("--columns"));
  EXPECT_THAT(input_in("code,sex,value\n250.1,f,1\n250.1,m,2\n250.10,f,3\n250.10,m,4\n").shape(),
              ElementsAre(2, 2));
}

TEST(Inputs, AnArrayBeyondMemoryIsRefusedUnread) {
  const float only = 0;
  for (const Method method : {Method::beam, Method::brute_force}) {
    EXPECT_THAT(rejection([&] {
                  (void)recover(TensorView{&only, Shape(3, 100'000)}, {.k = {2}, .method = method});
                }),
                HasSubstr("GB of memory"));
  }
}

TEST(Inputs, ACommentAboveEdgesIsNoHeader) {
  for (const std::string comment :
       {"# three node edges\n", "\n# my own edges\n", "  # some more edges\n"}) {
    const RecoverInput input = input_in(comment + "0 3 7\n0 4 8\n1 3 9\n1 4 7\n2 3 8\n2 4 9\n");
    EXPECT_EQ(input.format, "edge-list") << comment;
  }
}

TEST(Inputs, TextIsToldApartOrRefused) {
  const std::string pairs = "a,b,s\nann,bo,1\nbo,cy,2\nann,cy,3\ncy,ann,1\ncy,di,1\ndi,bo,1\n";
  const std::string two_values = "g,t,mean,sd\na,x,1.5,.1\na,y,2.5,.2\nb,x,3.5,.3\nb,y,4.5,.4\n";
  const std::string triples = "1 1 0.5\n1 2 1.5\n2 1 2.5\n5 4 3.5\n";
  for (const auto& [text, outcome] : std::vector<std::pair<std::string, std::string>>{
           {"0.5,1.25\n2,3\n", "table"},
           {"0,1,1\n1,0,1\n1,1,0\n", "table"},
           {"gene,s1,s2\na,1,2\nb,3,4\nc,5,6\nd,7,8\n", "table"},
           {"who,sex,site,x\na,m,p,1.5\nb,f,p,2.5\nc,m,p,3.5\nd,m,q,1\ne,m,q,2\n", "table"},
           {"1,2,7\n2,4,5\n", "edge-list"},
           {"ann bo\nbo cy\n", "edge-list"},
           {"a b\nb c d\n7 x\n", "edge-list"},
           {"# Nodes: 9\n# FromNodeId\tToNodeId\n0\t1\n0\t2\n1\t8\n2\t5\n", "edge-list"},
           {"source,target,weight\na,x,1\na,y,2\nb,x,3\nb,y,4\n", "edge-list"},
           {"i,j,value\n1,1,5\n1,2,6\n2,1,7\n2,2,8\n", "long-table"},
           {"a,x,1\na,y,2\nb,x,3\nb,y,4\n", "long-table"},
           {pairs, "could be edges"},
           {two_values, R"(long table of column "mean" or of column "sd")"},
           {triples, "give --as"},
           {"age,height\n31,180\n45,172\n20,160\n", "give --as"},
           {"g,t,value\na,x,1\na,y,2\nb,x,3\nb,y,4\na,y,5\n",
            R"(lines 3 and 6 both give "a", "y")"},
           {"g,t,value\na,x,1\na,y,oops\nb,x,3\nb,y,4\n", "line 3, column \"value\""},
           {"g,t,value\na,1,1\na,2,2\nb,1,3\nb,z,4\nc,1,4\n", "line 5, column \"t\""},
           {"g,t,value\na,x,1\na,y,2\n,x,3\nb,y,4\nb,x,1\n", "line 4, column \"g\": it is blank"},
           {"PAR1\x15", "Parquet"},
           {"\xD0\xCF\x11\xE0", "save the table as CSV"}}) {
    const std::string fault = input_fault(text);
    EXPECT_THAT(fault == "accepted" ? input_in(text).format : fault,
                outcome == "table" ? ::testing::Matcher<std::string>("table") : HasSubstr(outcome))
        << text;
  }
  EXPECT_THAT(input_in(pairs, {.form = TextForm::long_table}).shape(), ElementsAre(4, 4));
  EXPECT_THAT(dense_in(input_in(two_values, {.table = {.columns = {"t", "g", "mean"}}})).entries,
              ElementsAre(1.5, 3.5, 2.5, 4.5));
  EXPECT_THAT(input_in(triples, {.form = TextForm::coordinates}).shape(), ElementsAre(5, 4));
  EXPECT_THAT(input_in(triples, {.form = TextForm::matrix}).shape(), ElementsAre(4, 3));
}

TEST(Inputs, InfoTotalsWhatWasRead) {
  const Scratch scratch;
  const FileInfo info = inspect(scratch.write("a.csv", "id,x,y\n1,1.5,NA\n2,-4,8\n"));
  EXPECT_THAT(info.input.shape(), ElementsAre(2, 2));
  EXPECT_THAT(info.input.set_aside, ElementsAre("id"));
  EXPECT_EQ(std::tuple(info.sum, info.missing, *info.least, *info.most), std::tuple(5.5, 1, -4, 8));
  EXPECT_THAT(inspect(scratch.write("b.csv", "1,2,7\n2,4,5\n")).input.remarks,
              ElementsAre(HasSubstr("for edges")));
  const auto infinite = scratch.write("c.npy", npy_bytes<double>("<f8", "(2,)", {0, -HUGE_VAL}));
  EXPECT_THAT(rejection([&] { (void)inspect(infinite); }), HasSubstr("entry 1 of the 2"));
}

}  // namespace
}  // namespace planted::testing

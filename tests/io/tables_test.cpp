#include "planted/tables.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/parallel.hpp"
#include "support/arrays.hpp"
#include "support/npy_bytes.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsNan;
using ::testing::Not;

DataTable table_from(std::string_view bytes, const TableOptions& options = {}) {
  const Scratch scratch;
  return read_table(scratch.write("table", bytes), options);
}

std::vector<double> cells_of(const DataTable& table) {
  return Array::copy_of(table.values.view).entries;
}

std::string table_fault(std::string_view bytes, const TableOptions& options = {}) {
  return rejection([&] { (void)table_from(bytes, options); });
}

LabelList labels_from(std::string_view bytes, const std::optional<std::string>& column = {}) {
  const Scratch scratch;
  return read_labels(scratch.write("labels", bytes), column);
}

/// The header, and then the pattern filled with 1, 2, ..., rows.
std::string numbered_rows(std::string header, std::string_view pattern, int rows) {
  for (int row = 1; row <= rows; ++row) header += fmt::format(fmt::runtime(pattern), row);
  return header;
}

TEST(Tables, EveryWayOfSavingGivesTheSameNumbers) {
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string("x\ty\r\n1.5\t-2\r\n3\t1234.25\r\n0.5\t6\r\n"))
    wide += {letter, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "x,y\n1.5,-2\n3,1234.25\n0.5,6\n", wide,
           "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n\r\n3,1234.25\r\n0.5,6", "x,y\r1.5,-2\r3,1234.25\r.5,6\r",
           "x;y;\n1,5;-2;\n3;1.234,25;\n0,5;6;\n;;\n", "x y\n1,5 -2\n3 1234,25\n0,5 6\n",
           "   x        y\n 1.5       -2 \n   3  1234.25\n 0.5        6\n",
           "# x y\n1.5e0 -2e0\n3e0 1.23425e3\n5e-1 6e0\n",
           "x, y\n+1.5, \u22122\n3, \"1,234.25\"\n0.5, 6\n",
           "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"1234,25\"\n\"0,5\",\"6\"\n",
           "Heights, by site\nRows,3\nOwner,me\n\nx,y\n1.5,-2\n3,1234.25\n0.5,6\n",
           "sep=;\nx;y\ncm;kg\n1.5;-2\n3;1234.25\n0.5;6\n",
           "Size,\nx,y\n1.5,-2\n3,1234.25\n0.5,6\n",
           "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 1234.25\n\"3\" 0.5 6\n",
           "x\ty\nann lee\t1.5\t-2\nbob\t3\t1234.25\ncy\t0.5\t6\n",
           ",x,y\n7,1.5,-2\n2,3,1234.25\n9,0.5,6\n", "No.,x,y\n1,1.5,-2\n2,3,1234.25\n3,0.5,6\n",
           "who,x,y\na,1.5,-2\nb,3,1234.25\nc,0.5,6\nTotal,5,1238.25\n",
           "x,note,y\n1.5,\"a,\n\"\"b\"\"\",-2\n3,5\" 1 2 3 4 5 6,1234.25\n0.5,,6\n"}) {
    const DataTable table = table_from(text);
    EXPECT_THAT(cells_of(table), ElementsAre(1.5, -2, 3, 1234.25, 0.5, 6)) << text;
    EXPECT_THAT(table.names, ElementsAre("x", "y")) << text;
  }
}

TEST(Tables, WithoutAHeaderNoRowIsLost) {
  EXPECT_THAT(cells_of(table_from("1,257;-1,321;6,404")), ElementsAre(1.257, -1.321, 6.404));
  EXPECT_THAT(cells_of(table_from("Results\n1.5,2\n2,4\n")), ElementsAre(1.5, 2, 2, 4));
  EXPECT_THAT(cells_of(table_from("NA,NaN\n1,\n2,4\n")),
              ElementsAre(IsNan(), IsNan(), 1, IsNan(), 2, 4));
  EXPECT_THAT(cells_of(table_from("a,NA,NA\nb,1,2\nc,2,4\n")),
              ElementsAre(IsNan(), IsNan(), 1, 2, 2, 4));
  EXPECT_THAT(cells_of(table_from("sum,1.5\nsum,2.5\n")), ElementsAre(1.5, 2.5));
  EXPECT_THAT(cells_of(table_from("1\n\"\"\n3\n")), ElementsAre(1, IsNan(), 3));
}

TEST(Tables, NumbersNameColumnsOnlyWhereThatIsPlain) {
  EXPECT_THAT(table_from(numbered_rows("0,1\n", "{0}.5,2.{0}\n", 9)).names, ElementsAre("0", "1"));
  EXPECT_THAT(table_from(",0,1\n0,5,6\n1,7,8\n").names, ElementsAre("0", "1"));
  EXPECT_THAT(cells_of(table_from(",0\n4,5\n2,7\n")), ElementsAre(5, 7));
  for (const char* axis : {"400.5,401,401.5,402,402.5\n", "id,9.5,9,8.5,8,7.5\n"}) {
    const char* row = *axis == 'i' ? "s{0},1.5,0.{0},3,2,1\n" : "1.5,0.{0},3,2,1\n";
    EXPECT_THAT(table_fault(numbered_rows(axis, row, 9)), HasSubstr("--header 1"));
  }
  const std::string years = numbered_rows("land,2019,2020\n", "n{0},{0}.5,2.{0}\n", 9);
  EXPECT_THAT(table_fault(years), HasSubstr("--header 1"));
  EXPECT_EQ(table_from(years, {.header = 1}).values.view.shape, (Shape{9, 2}));
  EXPECT_EQ(table_from(years, {.header = 0}).values.view.shape, (Shape{10, 2}));
}

TEST(Tables, PivotedAndSummedTablesGainNoRow) {
  for (const std::string& text :
       {numbered_rows("\"\",\"1\",\"2\",\"3\",\"4\"\n", "\"{0}\",{0}.5,0.5,7,2\n", 8),
        numbered_rows(",400,410,420,430\n", "25{0},{0}.5,0.5,7,2\n", 8),
        numbered_rows("g,x,x,y,y\ntime,0,1,0,1\nname,,,,\n", "s{0},{0}.5,0.5,7,2\n", 8),
        numbered_rows(",x,x,y,y\n,0,1,0,1\n", "s{0},{0}.5,0.5,7,2\n", 8),
        numbered_rows("n,a,b,c,d\n", "s{0},{0}.5,0.5,7,2\n", 8) + "All,40,4,56,16\n"}) {
    const DataTable table = table_from(text);
    EXPECT_THAT(table.values.view.shape, ElementsAre(8, 4)) << text;
    EXPECT_EQ(cells_of(table)[0], 1.5) << text;
  }
  for (const std::string& text :
       {numbered_rows("country,2000,2005,2010,2020\n", "c{0},21{0},185,174,285\n", 8),
        numbered_rows("gene,0.1,0.5,5\n", "g{0},{0}.5,0.5,7\n", 8),
        numbered_rows("0,1,2,3\n", "{0},20,300,4000\n", 8)}) {
    EXPECT_THAT(table_fault(text), HasSubstr("--header 1")) << text;
  }
  for (const std::string huge : {"1e999", "-inf"}) {
    EXPECT_THAT(table_fault(numbered_rows("a,b\n", "{0}.5,2\n", 200) + huge + ",1\n"),
                HasSubstr("line 202"));
  }
  EXPECT_THAT(table_fault("a;b\n2.255;178\n965;4.064\n"), HasSubstr("--decimal"));
}

TEST(Tables, ColumnsAreChosenAndTheRestReported) {
  const std::string text = "город,a,kind,b,w,mixed\nМосква,1.5,u,2,3,7\n東京,4,v,5,6,n/k\n";
  const DataTable table = table_from(text, {.ignore = {"mixed"}, .weights = "w"});
  EXPECT_THAT(cells_of(table), ElementsAre(1.5, 2, 4, 5));
  EXPECT_THAT(table.positions, ElementsAre(1, 3));
  EXPECT_THAT(table.weights, ElementsAre(3, 6));
  EXPECT_THAT(table.row_names, ElementsAre("Москва", "東京"));
  EXPECT_THAT(table.set_aside, ElementsAre("город", "kind"));
  EXPECT_THAT(cells_of(table_from(text, {.columns = {"B", "1"}})), ElementsAre(2, 1.5, 5, 4));
  EXPECT_THAT(table_fault(text, {.columns = {"kind"}}), HasSubstr("\"u\" is not a number"));
  EXPECT_THAT(table_fault(text, {.ignore = {"c"}}), HasSubstr("no column \"c\""));
  EXPECT_THAT(table_from("Gr\xF6\xDF\x65\n1\n", {.encoding = "windows-1252"}).names,
              ElementsAre("Größe"));
}

TEST(Tables, ACountIsDataUnlessItsNameSaysOtherwise) {
  EXPECT_THAT(table_from(numbered_rows("id,y\n", "{},0.5\n", 20)).set_aside, ElementsAre("id"));
  EXPECT_THAT(table_from(numbered_rows("id,y\n", "{},0.5\n", 200) + "7,1\n").set_aside, IsEmpty());
  const DataTable days = table_from(numbered_rows("day,y\n", "{},0.5\n", 20));
  EXPECT_THAT(days.names, ElementsAre("day", "y"));
  EXPECT_THAT(days.remarks, Not(IsEmpty()));
  const std::string bare = numbered_rows("", "{},0.5\n", 20);
  EXPECT_THAT(table_fault(bare), HasSubstr("--row-names"));
  EXPECT_THAT(table_from(bare, {.row_names = true}).positions, ElementsAre(1));
  EXPECT_THAT(table_from(bare, {.row_names = false}).positions, ElementsAre(0, 1));
}

TEST(Tables, FaultsAndDoubtsAreNamed) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"x,y\n1,2\n\n3,oops\n5,6\n", R"(line 4, column "y": "oops" is not a number)"},
           {"x,y\n1,oops\n3,4\n5,6\n", "line 2, column \"y\""},
           {"x\noops\n3\n5\n", "line 2, column \"x\""},
           {"1,oops\n3,4\n5,6\n", "line 1, column 1"},
           {"x,y\n1,2\n3,-inf\n", "infinite"},
           {"x,y\n1,2\n3,--4\n", "\"--4\" is not a number"},
           {"x,y\n1,2\n3,1e999\n", "infinite"},
           {"x,y\n1,$2\n3,$4\n", "\"$2\" is not a number"},
           {"x,y\n1,2\n3\n5,6\n7,8\n", "line 3, which starts \"3\", has 1 cells"},
           {"x,y\n1,2\n3,4,5\n5,6\n7,8\n", "line 3"},
           {"x,y,z\n1,2\n3,4\n", "line 1 has 3 cells"},
           {"x,y\n1,2\n3,\"4\n5,6\n", "line 3 opens a quotation"},
           {"x\ty\n1,257\t1,321\n", "--decimal"},
           {"x;y\n1,5;2,25\n1.257;3,5\n", "--decimal"},
           {"x\n1,5\n2,25\n", "--decimal comma"},
           {",y\n1.5,2\n2.5,3\n", "--row-names"},
           {"x,y\n", "no rows"},
           {"a,b\nc,d\n", "no column holds numbers"},
           {"PK\x03\x04", "save the table as CSV"}}) {
    EXPECT_THAT(table_fault(text), HasSubstr(message)) << text;
  }
  EXPECT_THAT(cells_of(table_from("x\n1,5\n2,25\n", {.decimal = ','})), ElementsAre(1.5, 2.25));
  EXPECT_THAT(cells_of(table_from("1,257\t1,321\n", {.decimal = '.'})), ElementsAre(1257, 1321));
}

TEST(Tables, ALargeFileIsTheSameHoweverItIsCut) {
  constexpr int rows = 60000;
  for (const char* pattern : {"{0},some words that fill the line,0.5\r\n\r\n",
                              "{0},\"a note that holds\n1,a,2\",0.5\n"}) {
    const std::string text = numbered_rows("x,note,y\n", pattern, rows);
    std::vector<double> expected;
    for (int row = 1; row <= rows; ++row) expected.insert(expected.end(), {1.0 * row, 0.5});
    for (const int threads : {1, 2}) {
      with_threads(threads, [&] { EXPECT_TRUE(cells_of(table_from(text)) == expected); });
    }
    EXPECT_THAT(table_fault(text + "1,a,b\n"), HasSubstr("line 120002, column \"y\""));
  }
}

TEST(Tables, ArraysAreTablesToo) {
  const std::string matrix = npy_bytes<float>("<f4", "(2, 3)", {1, 4, 2, 5, INFINITY, 6}, "True");
  EXPECT_THAT(table_fault(matrix), HasSubstr("row 0, column 2 is infinite"));
  const DataTable table = table_from(matrix, {.ignore = {"2"}, .weights = "0"});
  EXPECT_THAT(cells_of(table), ElementsAre(2, 5));
  EXPECT_THAT(table.weights, ElementsAre(1, 4));
  EXPECT_EQ(table_from(npy_bytes<float>("<f4", "(1, 2)", {1, 2}, "True")).values.view.layout,
            Layout::fortran);
  EXPECT_THAT(cells_of(table_from(npy_bytes<std::int16_t>("<i2", "(2,)", {-3, 300}))),
              ElementsAre(-3, 300));
  EXPECT_THAT(table_fault(npy_bytes<float>("<f4", "(1, 1, 1)", {1})), HasSubstr("order 3"));
}

TEST(Labels, AreNumberedInOrderWhateverTheirForm) {
  for (const std::string& text : std::vector<std::string>{
           "label\n10\n2\n-1\n10\n", "2.0\n1.0\nNaN\n2.0\n", "b\na\nNA\nb\n",
           "kind\nb\na\n\"\"\nb\n", "group 2\ngroup 1\n-1\ngroup 2\n", "noise\n1\n-1\nnoise\n",
           ",0\n0,5\n1,3\n2,-1\n3,5\n", "\"x\"\n\"1\" 2\n\"2\" 1\n\"3\" NA\n\"4\" 2\n",
           "x;Label\n1,5;b\n2,5;a\n3;\n4;b\n", "kind,\nb,\na,\nNA,\nb,\n",
           "Ferns\n\nlabel\nb\na\nNA\nb\n", "name,cluster\nw,b\nx,a\ny,\nz,b\n",
           npy_bytes<std::int64_t>("<i8", "(4,)", {7, 3, -1, 7})}) {
    EXPECT_THAT(labels_from(text).labels, ElementsAre(1, 0, -1, 1)) << text;
  }
  EXPECT_THAT(labels_from("10\n2.0\n").names, ElementsAre("2", "10"));
  EXPECT_THAT(labels_from(npy_bytes<char>("|b1", "(2,)", {1, 0})).labels, ElementsAre(1, 0));
  EXPECT_THAT(labels_from("a,b\n1,5\n2,4\n", "b").labels, ElementsAre(1, 0));
  EXPECT_THAT(rejection([] { (void)labels_from("a,b\n1,5\n2,4\n"); }), HasSubstr("say which"));
  EXPECT_THAT(rejection([] { (void)labels_from("1\n2.5\n"); }), HasSubstr("line 2: the label 2.5"));
}

TEST(Labels, InMemoryAreNumberedByValue) {
  const LabelList list = number_labels(std::vector{1024, -1, 0, -7, 1023, 1024});
  EXPECT_THAT(list.labels, ElementsAre(3, -1, 1, 0, 2, 3));
  EXPECT_THAT(list.names, ElementsAre("-7", "0", "1023", "1024"));
  EXPECT_THAT(number_labels(std::vector{1, -1, 0}).labels, ElementsAre(1, -1, 0));
  EXPECT_THAT(number_labels(std::vector{2, -1, 0}).labels, ElementsAre(1, -1, 0));
}

TEST(Labels, AreWrittenWithNamesThatStayText) {
  const Scratch scratch;
  const std::vector labels{1, -1, 0};
  write_labels(scratch.path("a.csv"), labels, std::vector<std::string>{"=1+1", "a,\"b\"", "7"});
  EXPECT_EQ(contents(scratch.path("a.csv")),
            "name,label\n\"'=1+1\",1\n\"a,\"\"b\"\"\",-1\n\"7\",0\n");
  EXPECT_EQ(read_labels(scratch.path("a.csv")).labels, labels);
  write_labels(scratch.path("a.npy"), labels);
  EXPECT_EQ(contents(scratch.path("a.npy")), npy_bytes("<i4", "(3,)", labels));
}

TEST(Tables, SurviveBeingWritten) {
  const Scratch scratch;
  const Array array = Array::gaussian({2, 3}, 1);
  const std::vector<std::string> names{"a b", "c,d", "é"};
  write_table(scratch.path("a.csv"), array.stored(Precision::float64, Layout::fortran).view, names,
              std::vector<std::string>{"9", "4"});
  const DataTable table = read_table(scratch.path("a.csv"));
  EXPECT_EQ(cells_of(table), array.entries);
  EXPECT_EQ(table.names, names);
  EXPECT_THAT(table.row_names, ElementsAre("9", "4"));
}

}  // namespace
}  // namespace planted::testing

#include "planted/coordinate_files.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "planted/error.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

RecoverInput input_from(std::string_view name, std::string_view text) {
  return read_recover_input(Scratch().write(name, text));
}

TEST(CoordinateFiles, ReadEveryDialectOfTns) {
  for (const char* text : {"# note\n2 1 3 1.5\r\n\n1\t2 1 -2e0 # more", "1 0 2 1.5\n0 1 0 -2\n",
                           "sptensor\n3\n2 2 3\n2\n2 1 3 1.5\n1 2 1 -2\n"}) {
    const auto tensor = std::get<CoordinateTensor>(input_from("a.tns", text).data);
    EXPECT_THAT(tensor.shape, ElementsAre(2, 2, 3));
    EXPECT_THAT(tensor.indices, ElementsAre(1, 0, 2, 0, 1, 0));
    EXPECT_THAT(tensor.values, ElementsAre(1.5, -2));
  }
  const auto dense = std::get<Tensor>(input_from("a.tns", "tensor\n2\n1 2\n5\n6\n").data);
  EXPECT_EQ(std::get<const double*>(dense.view.data)[1], 6);
  EXPECT_THAT(input_from("a.tns", "1 2 5 1\n2 3 4 1").shape(), ElementsAre(5, 5, 5));
}

TEST(CoordinateFiles, ReadEveryDialectOfEdges) {
  for (const char* text :
       {"1 2 7\n2 4\n", "1.0,2.0,7.000e+00\n2.0,4.0,\n", "\uFEFF1,2,7\r\n2,4,\r\n",
        "# note\n1\t2\t7\n\n2\t4", "count,nodes\n1,\"1 2 7\"\n1,2 4\n",
        "# count,nodes\n1,1|2|7\n1,2|4\n", "nodes\n\"[1, 2, 7]\"\n\"('2', '4')\"\n",
        "1 2 7 {}\n2 4 {}\n", "edge,u,v,w\n0,1,2,7\n1,2,4,\n",
        "node1;node2;node3;year\n1;2;7;1999\n2;4;;2000\n"}) {
    const auto graph = std::get<Hypergraph>(input_from("a.csv", text).data);
    EXPECT_EQ(graph.nodes, 8);
    EXPECT_THAT(graph.members, ElementsAre(1, 2, 7, 2, 4));
    EXPECT_THAT(graph.ends, ElementsAre(3, 5));
  }
  EXPECT_THAT(input_from("a.csv", "v1,v2\nv3,v4\n").node_names,
              ElementsAre("v1", "v2", "v3", "v4"));
  EXPECT_THAT(input_from("a.csv", "from,to\nv3,v4\n").node_names, ElementsAre("v3", "v4"));
  const auto named = input_from("a.csv", "source,target,weight\nAnn Lee,Bo,0.5\nBo,Cy,2\n");
  EXPECT_THAT(named.node_names, ElementsAre("Ann Lee", "Bo", "Cy"));
  EXPECT_THAT(std::get<Hypergraph>(named.data).weights, ElementsAre(0.5, 2));
  const auto typed =
      input_from("a.csv", "sep=;\nReport\n\nfrom;to;weight\nAnn;Bo;0,5\nbo;Cy;2\nTotal;;2,5\n");
  EXPECT_THAT(std::get<Hypergraph>(typed.data).weights, ElementsAre(0.5, 2));
  EXPECT_THAT(typed.remarks.back(), HasSubstr(R"("Bo" and "bo")"));
  EXPECT_THAT(input_from("a.txt", "a b\nfrom to\nu v w\n").node_names, ::testing::SizeIs(7));
  EXPECT_THAT(input_from("a.txt", "99999999999999999999 5").node_names,
              ElementsAre("99999999999999999999", "5"));
}

TEST(CoordinateFiles, SayWhatIsWrong) {
  for (const auto& [name, text, words] : std::vector<std::array<const char*, 3>>{
           {"a.tns", "1 1 1\n2 2\n", "line 2 has 2 numbers"},
           {"a.tns", "1 1 1\r2 2\r", "line 2 has 2 numbers"},
           {"a.tns", "1 1 1\r\n2 2\r\n", "line 2 has 2 numbers"},
           {"a.tns", "1 1.5 1\n", "whole number"},
           {"a.tns", "sptensor\n2\n2 2\n9999999999\n1 1 1\n", "declares 9999999999 entries"},
           {"a.tns", "tensor\n2\n99999999 99999999\n1\n", "has 1 entries"},
           {"a.edges", "0.5,1.25\n2,3\n", "line 1 has \"0.5\""},
           {"a.csv", "0,1,1\n1,0,1\n1,1,0\n1,1,0\n", "table of numbers"},
           {"a.edges", "age,height\n31,180\n45,172\n", "line 1 has \"age\""},
           {"a.edges", "i,j,k,value\n1,2,3,4\n", "column of values"},
           {"a.csv", "height,width\n", "no rows of data"},
           {"a.csv", "count,nodes\n", "no edges"}}) {
    const auto read = [&, file = name, bytes = text] { (void)input_from(file, bytes); };
    EXPECT_THAT(read, ThrowsMessage<InputError>(HasSubstr(words))) << text;
  }
}

}  // namespace
}  // namespace planted::testing

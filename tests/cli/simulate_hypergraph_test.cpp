#include <gmock/gmock.h>

#include "planted/coordinate_files.hpp"
#include "planted/documents.hpp"
#include "support/shell.hpp"

namespace planted::testing {
namespace {

using SimulateHypergraphProgram = Shell;

TEST_F(SimulateHypergraphProgram, WritesEdgesAndATruthThatFitsThem) {
  for (const std::string name : {"a.csv", "a.edges", "a.tns"}) {
    // Most nodes have no edge.
    const std::string command = "planted simulate hypergraph --n 5000 --k 7 --density 2e-8 -o ";
    ASSERT_EQ(shell(command + name).status, 0);
    const Scratch copies;
    const RecoverInput input = read_recover_input(copies.write(name, file(name)));
    const Truth truth = read_truth(copies.write("truth.json", file("a.truth.json")));
    EXPECT_EQ(input.shape(), truth.shape);
    EXPECT_TRUE(score(recover(input), truth).exact) << name;
  }
}

TEST_F(SimulateHypergraphProgram, RefusesTooManyEdges) {
  const Ran ran = shell("planted simulate hypergraph --n 100000 --density 0.5 -o a.csv");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.error, ::testing::HasSubstr("lower the density"));
}

}  // namespace
}  // namespace planted::testing

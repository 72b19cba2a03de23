#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::AnyOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class FilesProgram : public Shell {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell("cp '" PLANTED_TEST_DATA "'/arrays* . && planted simulate mixture --n 60 --d 3 "
                    "--separation 12 --dtype float64 -o clean.csv")
                  .status,
              0);
  }

  /// Without the times, and the positions in the file, which a column of names moves.
  [[nodiscard]] nlohmann::json result_of(const std::string& command) const {
    const Ran ran = shell(command + " --json");
    EXPECT_EQ(ran.status, 0) << command << ran.error;
    return nlohmann::json::parse(ran.out, [](int /*depth*/, auto event, const auto& parsed) {
      return event != nlohmann::json::parse_event_t::key ||
             (parsed != "seconds" && parsed != "positions");
    });
  }

  /// Writes data.csv, in which each number of the clean table is this awk expression of $i.
  void transform(std::string_view expression) const {
    ASSERT_EQ(shell(fmt::format("awk -F, -v OFS=, -v CONVFMT=%.17g 'NR > 1 {{ for (i = 1; i <= NF; "
                                "++i) $i = {} }} 1' clean.csv >data.csv",
                                expression))
                  .status,
              0);
  }
};

TEST_F(FilesProgram, SavedAndTypedTablesGiveTheSameResults) {
  for (const std::string command : {"planted cluster -", "planted sparse-pca - --k 2"}) {
    const nlohmann::json clean = result_of("<clean.csv " + command);
    for (const char* change :
         {"tr , '\\t'", "tr , ' '", "tr ',.' ';,'", "sed 's/$/,\\r/'", "sed G", "iconv -t UTF-16",
          R"(sed -E 's/[^,]+/"&"/g')", R"(sed '1s/^/\xef\xbb\xbfMeasurements\n\n/')",
          R"(awk '{ print (NR > 1 ? "\"" NR - 1 "\"," : "") $0 }')",
          R"(awk '{ print (NR > 1 ? "образец " NR : "name") "," $0 }')", "gzip",
          "{ dd bs=500 count=1 status=none | gzip; gzip; }"}) {
      EXPECT_EQ(result_of(fmt::format("({}) <clean.csv | {}", change, command)), clean) << change;
    }
  }
}

TEST_F(FilesProgram, EveryCommandTakesEveryFormat) {
  const nlohmann::json info = result_of("planted info arrays_v73.mat --variable cube");
  EXPECT_EQ(info["shape"], nlohmann::json({2, 3, 4}));
  EXPECT_EQ(info["sum"], 276);
  EXPECT_EQ(info["missing"], 0);
  EXPECT_EQ(result_of("planted recover arrays.npz --variable cube")["shape"], info["shape"]);
  EXPECT_EQ(
      result_of(
          "planted sparse-pca arrays_v5.mat --variable sparse --k 1")["components"][0]["variance"],
      8);
  EXPECT_THAT(shell("planted recover clean.csv --k all,1 --components 1").out,
              ContainsRegex("60 x 3.*x[012]"));
  EXPECT_THAT(shell("printf 'g,t,value\\na,x,1\\na,y,2\\nb,x,3\\n' | planted info -").out,
              HasSubstr("long-table, 2 x 2\n  sum 6, missing 1"));
  EXPECT_EQ(shell("planted cluster clean.csv --certificate c.json && gzip c.json clean.csv && "
                  "planted verify c.json.gz clean.csv.gz")
                .status,
            0);
}

TEST_F(FilesProgram, WhatCannotFitIsRefusedWithItsSize) {
  // Zeros lengthen the file without taking room on the disk.
  const Ran bomb = shell(
      "head -c 16M /dev/zero | gzip >one.gz; cat $(yes one.gz | head -n 2000) >a.gz; truncate -s "
      "8G a.gz; planted info a.gz");
  EXPECT_THAT(bomb.error, ContainsRegex("unpacks to about [0-9.e+]+ GB"));
  EXPECT_THAT(shell("gzip <clean.csv | head -c 200 | planted info -").error,
              HasSubstr("truncated"));
  EXPECT_THAT(shell("echo 'variables x y z w\nminimize (x+y+z+w)^900' | planted sos -").error,
              HasSubstr("too large to expand"));
}

TEST_F(FilesProgram, CtrlCEndsReading) {
  for (const char* command : {"info", "recover", "cluster", "sos"}) {
    // Opening the pipe to write returns once the program has opened it to read.
    EXPECT_EQ(shell(fmt::format("rm -f pipe; mkfifo pipe; planted {} pipe & exec 3>pipe; kill -INT "
                                "$!; exec 3>&-; wait $!",
                                command))
                  .status,
              130)
        << command;
  }
}

TEST_F(FilesProgram, AFailedWriteLeavesTheOldFileAndNoDraft) {
  for (const char* command :
       {"cluster clean.csv -o", "cluster clean.csv --probabilities",
        "sparse-pca clean.csv --k 2 --scores",
        "certify clean.csv --labels clean.labels.csv --certificate",
        "recover clean.csv --components 1 -o", "simulate tensor --n 9 --k 2 -o",
        "simulate hypergraph --n 99 --k 9 -o"}) {
    const Ran ran =
        shell(fmt::format("echo old >out.csv; ulimit -f 1; planted {} out.csv -q", command));
    EXPECT_THAT(ran.error, HasSubstr("cannot write out.csv")) << command;
    EXPECT_EQ(file("out.csv"), "old\n");
  }
  EXPECT_THAT(shell("ls -A").out, Not(HasSubstr(".part")));
}

TEST_F(FilesProgram, NoOutputOverwritesAnInput) {
  for (const char* command :
       {"info clean.csv -o ./clean.csv", "cluster - --labels clean.csv <clean.csv",
        "certify clean.csv --labels clean.labels.csv -o clean.labels.csv"}) {
    EXPECT_THAT(shell(fmt::format("planted {}", command)).error, HasSubstr("would overwrite"))
        << command;
  }
}

TEST_F(FilesProgram, DegenerateDataGivesAnAnswerOrAMessage) {
  ASSERT_EQ(shell("planted cluster clean.csv -o model.json --certificate proof.json").status, 0);
  for (const char* expression : {"3.5", "0", "NR % 2", "$1", "\"NA\""}) {
    transform(expression);
    for (const char* command :
         {"recover data.csv --as matrix", "sparse-pca data.csv --k 1 --scale", "cluster data.csv",
          "predict model.json data.csv", "certify data.csv --labels clean.labels.csv",
          "verify proof.json data.csv"}) {
      const Ran ran = shell(fmt::format("planted {} --header 1", command));
      EXPECT_THAT(ran.status, AnyOf(0, 1, 2)) << command;
      EXPECT_THAT(ran.out + ran.error, Not(ContainsRegex("\\b(nan|inf)\\b")))
          << expression << command;
    }
  }
  transform("\"NA\"");
  for (const char* command : {"sparse-pca --k 1", "certify --labels clean.labels.csv"}) {
    EXPECT_THAT(shell(fmt::format("planted {} data.csv --columns 0,1 --header 1", command)).error,
                ContainsRegex("every cell.* is missing"));
  }
}

TEST_F(FilesProgram, TheScaleOfTheDataDoesNotMatter) {
  const auto findings = [&] {
    return std::tuple(result_of("planted cluster data.csv")["sizes"],
                      result_of("planted sparse-pca data.csv --k 2")["components"][0]["support"],
                      result_of("planted recover data.csv")["components"][0]["k"]);
  };
  transform("$i");
  const auto expected = findings();
  for (const char* expression : {"$i * 1e30", "$i * 1e-30"}) {
    transform(expression);
    EXPECT_EQ(findings(), expected) << expression;
  }
}

TEST_F(FilesProgram, NamesCannotDriveTheTerminal) {
  ASSERT_EQ(shell(R"(sed '1s/x0/\x1b[2J\xc2\x9b\xff/' clean.csv >data.csv)").status, 0);
  for (const std::string command :
       {"info", "cluster", "sparse-pca --k 3", "recover --k all --components 1"}) {
    const Ran ran = shell(fmt::format("planted {} data.csv", command));
    EXPECT_THAT(ran.out, HasSubstr("?[2J?\uFFFD")) << command << ran.error;
    EXPECT_THAT(ran.out, Not(HasSubstr("\x1b")));
    EXPECT_THAT(result_of(fmt::format("planted {} data.csv", command)).dump(),
                HasSubstr("\\u001b[2J"));
  }
}

}  // namespace
}  // namespace planted::testing

// Random data is written in a random dialect by plain code here, and must come back unchanged.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "planted/cluster.hpp"
#include "planted/cluster_documents.hpp"
#include "planted/coordinate_files.hpp"
#include "planted/files.hpp"
#include "planted/sos_documents.hpp"
#include "support/arrays.hpp"
#include "support/npy_bytes.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

class RoundTrip : public ::testing::Test {
 protected:
  /// Runs the check once for each seed.
  void for_seeds(int seeds, const std::function<void()>& check) {
    for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      random_.seed(seed);
      check();
    }
  }

  Index between(Index least, Index most) { return least + (random_() % (most - least + 1)); }
  bool coin() { return between(0, 1) == 1; }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[between(0, std::ssize(choices) - 1)];
  }

  Array random_array(Index order, Index least_side) {
    Shape shape(order);
    for (Index& side : shape) side = between(least_side, least_side + 3);
    Array array = Array::gaussian(shape, random_());
    const double scale = std::pow(10.0, static_cast<double>(between(-1, 1) * 30));
    for (double& entry : array.entries) entry *= scale;
    return array;
  }

  [[nodiscard]] std::filesystem::path saved(std::string_view name, std::string_view bytes) const {
    return scratch_.write(name, bytes);
  }

  template <class Stored>
  void check_npy(char kind) {
    Array array = random_array(between(2, 5), 1);
    for (double& entry : array.entries)
      entry = static_cast<Stored>(between(std::is_signed_v<Stored> ? -99999 : 0, 99999));
    const bool big_endian = coin();
    const Layout layout = coin() ? Layout::fortran : Layout::c;
    const Tensor laid_out = array.stored(Precision::float64, layout);
    const double* const first = std::get<const double*>(laid_out.view.data);
    std::vector<char> bytes;
    for (const double entry : std::span(first, array.entries.size())) {
      const auto stored = static_cast<Stored>(entry);
      const auto* start = reinterpret_cast<const char*>(&stored);
      bytes.insert(bytes.end(), start, start + sizeof(Stored));
      if (big_endian) std::reverse(bytes.end() - sizeof(Stored), bytes.end());
    }
    const std::string type = fmt::format("{}{}{}", big_endian ? '>' : '<', kind, sizeof(Stored));
    const Tensor back =
        read_npy(saved("a.npy", npy_bytes(type, fmt::format("({})", fmt::join(array.shape, ", ")),
                                          bytes, layout == Layout::c ? "False" : "True")));
    EXPECT_EQ(back.view.shape, array.shape) << type;
    EXPECT_EQ(back.view.layout, layout) << type;
    EXPECT_EQ(Array::copy_of(back.view).entries, Array::copy_of(laid_out.view).entries) << type;
  }

  /// Row -1 is the header. Some cells are quoted.
  std::vector<std::string> row_cells(const Array& array, Index row, bool named, bool comma) {
    std::vector<std::string> cells;
    if (named)
      cells.push_back(row < 0 ? "who" : fmt::format("\"é{}{}\"", row, one_of({"", "\"\""})));
    for (Index column = 0; column < array.shape[1]; ++column) {
      std::string cell = row < 0 ? fmt::format("x{}", column)
                                 : fmt::to_string(array.entries[(row * array.shape[1]) + column]);
      if (comma) std::ranges::replace(cell, '.', ',');
      cells.push_back(between(0, 9) == 0 ? fmt::format("\"{}\"", cell) : cell);
    }
    return cells;
  }

  std::string random_polynomial() {
    std::string text = "1";
    for (Index terms = between(1, 5); terms > 0; --terms) {
      text +=
          fmt::format(" {} {}/{}*({} + {})^{}", one_of({"+", "-"}), between(1, 999), between(1, 99),
                      one_of({"x", "y", "x*ü"}), one_of({"0.25", "ü", "1e-30"}), between(0, 3));
    }
    return text;
  }

 private:
  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): each check seeds it.
  Scratch scratch_;
};

TEST_F(RoundTrip, Npy) {
  for_seeds(20, [&] {
    check_npy<std::int8_t>('i');
    check_npy<std::int16_t>('i');
    check_npy<std::int32_t>('i');
    check_npy<std::int64_t>('i');
    check_npy<std::uint8_t>('u');
    check_npy<std::uint16_t>('u');
    check_npy<std::uint32_t>('u');
    check_npy<std::uint64_t>('u');
    check_npy<bool>('b');
    check_npy<float>('f');
    check_npy<double>('f');
    check_npy<long double>('f');
  });
}

TEST_F(RoundTrip, Tables) {
  for_seeds(300, [&] {
    const Array array = random_array(2, 2);
    const std::string delimiter = one_of({",", ";", "\t", " ", "|", ", ", "  "});
    const std::string line_end = one_of({"\n", "\r\n", "\r", "\n\n"});
    const bool comma = delimiter[0] != ',' && coin();
    const bool named = coin();
    const bool headed = coin();
    std::string text = one_of({"", "\uFEFF"});
    for (Index row = headed ? -1 : 0; row < array.shape[0]; ++row) {
      text +=
          fmt::format("{}{}", fmt::join(row_cells(array, row, named, comma), delimiter), line_end);
    }
    SCOPED_TRACE(text);
    const DataTable table = read_table(saved("a.csv", text));
    EXPECT_EQ(table.values.view.shape, array.shape);
    EXPECT_EQ(Array::copy_of(table.values.view).entries, array.entries);
    EXPECT_EQ(std::ssize(table.row_names), named ? array.shape[0] : 0);
  });
}

TEST_F(RoundTrip, CoordinatesAndLongTables) {
  for_seeds(60, [&] {
    const Array array = random_array(between(2, 4), 2);
    const auto lines = [&](Index base, std::string_view gap) {
      std::string text;
      for (Index at = std::ssize(array.entries) - 1; at >= 0; --at) {
        for (const Index index : array.cell(at)) text += fmt::format("{}{}", index + base, gap);
        text += fmt::format("{}\n", array.entries[at]);
      }
      return text;
    };
    const std::string sides = fmt::to_string(fmt::join(array.shape, " "));
    const std::size_t order = array.shape.size();
    const std::size_t count = array.entries.size();
    std::vector<std::string> headers{"", fmt::format("sptensor\n{}\n{}\n{}\n", order, sides, count),
                                     fmt::format("{}\n{}\n", order, sides),
                                     fmt::format("# note\n{} {}\n{}\n", order, count, sides)};
    if (order == 2) {
      headers.push_back(
          fmt::format("%%MatrixMarket matrix coordinate real general\n{} {}\n", sides, count));
    }
    for (const std::string& header : headers) {
      const auto file =
          saved("a.tns", header + lines(header.empty() ? between(0, 1) : 1, one_of({" ", "\t"})));
      const auto listed = std::get<CoordinateTensor>(read_recover_input(file).data);
      Array back = Array::zeros(listed.shape);
      for (std::size_t entry = 0; entry < listed.values.size(); ++entry) {
        const auto cell = std::span(listed.indices).subspan(entry * order, order);
        back.entries[back.offset(Shape(cell.begin(), cell.end()))] += listed.values[entry];
      }
      EXPECT_EQ(std::tie(back.shape, back.entries), std::tie(array.shape, array.entries));
    }
    const auto file =
        saved("a.csv", std::string("a,b,c,d,", 2 * order) + "value\n" + lines(between(0, 50), ","));
    const Array back = Array::copy_of(std::get<Tensor>(read_recover_input(file).data).view);
    EXPECT_EQ(std::tie(back.shape, back.entries), std::tie(array.shape, array.entries));
  });
}

TEST_F(RoundTrip, EdgeLists) {
  for_seeds(100, [&] {
    const std::string gap = one_of({",", " ", "\t", ";"});
    const Index more = between(0, 3);
    Hypergraph graph;
    std::string text;
    for (Index edges = between(1, 60); edges > 0; --edges) {
      std::vector<std::uint32_t> edge(between(2, 2 + more));
      for (std::uint32_t node = 0; std::uint32_t& member : edge) member = node += between(1, 5000);
      text += fmt::format("{}\n", fmt::join(edge, gap));
      graph.members.insert(graph.members.end(), edge.begin(), edge.end());
      graph.ends.push_back(std::ssize(graph.members));
    }
    SCOPED_TRACE(text);
    const auto back = std::get<Hypergraph>(read_recover_input(saved("a.txt", text)).data);
    EXPECT_EQ(std::tie(back.members, back.ends), std::tie(graph.members, graph.ends));
  });
}

TEST_F(RoundTrip, ProblemsAndTheirCertificates) {
  for_seeds(50, [&] {
    const std::string text =
        fmt::format("variables x y\n{} ü\nminimize {}\nsubject to\n{} {} {}\n",
                    one_of({"variables", "binary", "spin"}), random_polynomial(),
                    random_polynomial(), one_of({"<=", ">=", "="}), random_polynomial());
    const Problem problem = read_problem(saved("a.txt", text));
    const Polynomial element = parse_polynomial(random_polynomial(), problem.variables);
    const Rational fraction(fmt::format("{}/{}", between(-9999, 9999), between(1, 9999)));
    const SosCertificate certificate{.problem = problem,
                                     .bound = fraction,
                                     .squares = {{.basis = {{element}},
                                                  .scale = fraction,
                                                  .factor = {{between(0, INT64_MAX - 1)}}}},
                                     .multiples = {{0, element}}};
    const SosCertificate back = read_certificate(saved("a.json", to_json(certificate)));
    EXPECT_TRUE(back.problem.objective.polynomials == problem.objective.polynomials);
    EXPECT_TRUE(back.problem.constraints[0].entries == problem.constraints[0].entries);
    EXPECT_TRUE(back.squares[0].basis[0][0] == element && back.multiples[0].multiplier == element);
    EXPECT_EQ(back.squares[0].factor, certificate.squares[0].factor);
    EXPECT_EQ(back.bound->text(), fraction.text());
  });
}

TEST_F(RoundTrip, CertificatesOfClusterings) {
  for_seeds(6, [&] {
    Array points = Array::gaussian({between(60, 90), 2}, between(0, 9999));
    for (std::size_t at = 0; at < points.entries.size(); at += 4) points.entries[at] += 20;
    const std::string text =
        to_json(cluster(points.view(), {.k = 2}).certification->certificate, {});
    const ClusterCertificate back = read_cluster_certificate(saved("a.json", text)).first;
    EXPECT_EQ(to_json(back, {}), text);
    EXPECT_TRUE(verify(back, points.view()).accepted);
  });
}

}  // namespace
}  // namespace planted::testing

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "planted/certificate.hpp"
#include "poly/terms.hpp"

namespace planted {
namespace {

struct Square {
  mpq_class weight;
  std::vector<Polynomial> root;
};

std::vector<Polynomial> combine(const Squares& squares,
                                const std::vector<std::pair<std::size_t, mpq_class>>& shares) {
  std::vector<Polynomial> total(squares.basis.front().size());
  for (const auto& [element, share] : shares) {
    for (std::size_t row = 0; row < total.size(); ++row)
      total[row] = total[row] + squares.basis.at(element).at(row) * polynomial_of(share);
  }
  return total;
}

/// The factor's columns, a binomial for each entry off the diagonal, and what that leaves on it.
std::vector<Square> spell_out(const Squares& squares) {
  std::vector<Square> all;
  for (std::size_t column = 0;; ++column) {
    std::vector<std::pair<std::size_t, mpq_class>> shares;
    for (std::size_t row = 0; row < squares.factor.size(); ++row) {
      if (column < squares.factor[row].size())
        shares.emplace_back(row, squares.factor[row][column]);
    }
    if (shares.empty()) break;
    all.push_back({squares.scale.value().exact, combine(squares, shares)});
  }
  std::vector<mpq_class> diagonal(squares.basis.size());
  for (const auto& [row, column, value] : squares.dominant) {
    const mpq_class& entry = value.value().exact;
    if (row == column) {
      diagonal.at(row) += entry;
      continue;
    }
    for (const int line : {row, column}) diagonal.at(line) -= abs(entry);
    all.push_back({abs(entry), combine(squares, {{row, 1}, {column, sgn(entry)}})});
  }
  for (std::size_t row = 0; row < diagonal.size(); ++row)
    all.push_back({diagonal[row], squares.basis[row]});
  std::erase_if(all, [](const Square& square) { return square.weight == 0; });
  return all;
}

class Writer {
 public:
  explicit Writer(const Problem& problem) : problem_(problem) {}

  [[nodiscard]] std::string factor(const Polynomial& polynomial) const {
    const std::string text = to_text(polynomial, problem_.variables);
    return text.find_first_of(" */^-") == std::string::npos ? text : '(' + text + ')';
  }

  [[nodiscard]] std::string constraint(int number) const {
    return factor(problem_.constraints.at(number).entries.front());
  }

  [[nodiscard]] std::string square(const Square& square,
                                   const std::vector<int>& constraints) const {
    std::vector<std::string> factors;
    if (square.weight != 1) factors.push_back(square.weight.get_str());
    const bool is_matrix = square.root.size() > 1;
    if (is_matrix) {
      std::vector<std::string> entries;
      entries.reserve(square.root.size());
      for (const Polynomial& entry : square.root)
        entries.push_back(to_text(entry, problem_.variables));
      factors.push_back(
          fmt::format("[{0}]*M{1}*[{0}]'", fmt::join(entries, ", "), constraints.front() + 1));
    } else if (square.root.front() != 1) {
      factors.push_back(factor(square.root.front()) + "^2");
    }
    for (std::size_t at = is_matrix ? 1 : 0; at < constraints.size(); ++at)
      factors.push_back(constraint(constraints[at]));
    return factors.empty() ? "1" : fmt::format("{}", fmt::join(factors, "*"));
  }

 private:
  const Problem& problem_;
};

Polynomial claimed(const SosCertificate& certificate) {
  if (!certificate.bound) return -1;
  const auto& [goal, polynomials] = certificate.problem.objective;
  const Polynomial bounded = goal == Goal::minimize_norm
                                 ? combination(polynomials, certificate.direction)
                                 : polynomials.at(0);
  return goal == Goal::maximize ? *certificate.bound - bounded : bounded - *certificate.bound;
}

}  // namespace

std::optional<std::string> readable_proof(const SosCertificate& certificate, int most_squares) {
  const Writer writer(certificate.problem);
  std::vector<std::string> parts;
  for (const Squares& squares : certificate.squares) {
    if (std::ssize(squares.basis) > most_squares) return {};
    for (const Square& square : spell_out(squares))
      parts.push_back(writer.square(square, squares.constraints));
    if (std::ssize(parts) > most_squares) return {};
  }
  for (const auto& [constraint, multiplier] : certificate.multiples) {
    parts.push_back(writer.factor(multiplier) + '*' + writer.constraint(constraint));
  }
  if (parts.empty()) parts.emplace_back("0");
  return fmt::format("{}\n  = {}\n", to_text(claimed(certificate), certificate.problem.variables),
                     fmt::join(parts, "\n  + "));
}

}  // namespace planted

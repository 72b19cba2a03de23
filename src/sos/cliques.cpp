#include "sos/cliques.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/counting.hpp"

namespace planted {
namespace {

using Graph = std::vector<std::set<int>>;

template <class Variables>
void connect(const Variables& variables, Graph& graph) {
  for (const int variable : variables) {
    graph[variable].insert(variables.begin(), variables.end());
  }
}

/// Each variable is its own neighbour.
Graph graph_of(const WorkingModel& model) {
  Graph graph(model.variable_count());
  for (int variable = 0; variable < std::ssize(graph); ++variable) graph[variable].insert(variable);
  for (const auto* conditions : {&model.equalities, &model.inequalities}) {
    for (const Condition& condition : *conditions) connect(condition.variables(), graph);
  }
  const auto is_complete = [&](const auto& neighbours) {
    return neighbours.size() == graph.size();
  };
  if (std::ranges::all_of(graph, is_complete)) return graph;
  for (const Polynomial& part : model.objective) {
    for (const Term& term : part.terms()) connect(term.monomial, graph);
  }
  return graph;
}

}  // namespace

Cliques one_clique(const WorkingModel& model) {
  std::vector<int> all(model.variable_count());
  std::iota(all.begin(), all.end(), 0);
  return {all};
}

Cliques sparse_cliques(const WorkingModel& model) {
  // Eliminating the variable of fewest neighbours each time makes the graph chordal.
  Graph graph = graph_of(model);
  std::set<std::pair<std::size_t, int>> queue;
  for (int variable = 0; variable < std::ssize(graph); ++variable)
    queue.emplace(graph[variable].size(), variable);
  std::vector<int> order;
  while (!queue.empty() && queue.begin()->first < queue.size()) {
    const int variable = queue.extract(queue.begin()).value().second;
    order.push_back(variable);
    for (const int neighbour : graph[variable]) {
      if (neighbour == variable) continue;
      queue.erase({graph[neighbour].size(), neighbour});
      graph[neighbour].insert(graph[variable].begin(), graph[variable].end());
      graph[neighbour].erase(variable);
      queue.emplace(graph[neighbour].size(), neighbour);
    }
  }
  // In reverse, each variable either extends the clique that its neighbours make up or starts one.
  const std::set<int>& core = graph[queue.begin()->second];
  Cliques cliques{{core.begin(), core.end()}};
  std::map<std::vector<int>, std::size_t> places{{cliques.front(), 0}};
  std::ranges::reverse(order);
  for (const int variable : order) {
    const std::vector<int> clique(graph[variable].begin(), graph[variable].end());
    std::vector<int> neighbours = clique;
    std::erase(neighbours, variable);
    const auto extended = places.extract(neighbours);
    const std::size_t place = extended.empty() ? cliques.size() : extended.mapped();
    cliques.resize(std::max(cliques.size(), place + 1));
    places.emplace(cliques[place] = clique, place);
  }
  return cliques;
}

double monomial_count(const WorkingModel& model, const std::vector<int>& clique, int degree) {
  const auto real = std::ranges::count(clique, Domain::real,
                                       [&](int variable) { return model.frame.domains[variable]; });
  const auto discrete = std::ssize(clique) - real;
  double count = 0;
  for (int taken = 0; taken <= std::min<std::int64_t>(degree, discrete); ++taken) {
    count += std::exp(log_binomial(discrete, taken) + log_binomial(real + degree - taken, real));
  }
  return std::round(count);
}

}  // namespace planted

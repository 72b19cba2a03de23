#include <cmath>
#include <map>
#include <set>

#include "core/parallel.hpp"
#include "planted/cluster_documents.hpp"
#include "planted/simulate_mixture.hpp"
#include "sweep/experiment.hpp"
#include "verify/cluster_checker.hpp"

namespace planted {
namespace {

std::vector<SweepAxis> mixture_axes() {
  using enum AxisKind;
  return {
      {{"n", "", "Points, outliers included", false, true}, integer},
      {{"d", "2", "Coordinates"}, integer},
      {{"k", "2", "Clusters"}, integer},
      {{"separation", "", "Least distance between centres", false, true}, number},
      {{"layout", "auto", "auto, simplex, grid, random or line"},
       word,
       as_words(names(CenterLayout()))},
      {{"pancakes", "1", "Their width over their thickness"}, number},
      {{"elongation", "1", "A cluster's length over its width"}, number},
      {{"skew", "0", "Of log-normal noise"}, number},
      {{"student_t", "", "Degrees of freedom of heavy tails"}, number},
      {{"size_ratio", "1", "Largest cluster over smallest"}, number},
      {{"scale_ratio", "1", "Widest cluster over narrowest"}, number},
      {{"unit_ratio", "1", "The last column's unit over the first's"}, number},
      {{"missing", "0", "Share of the cells"}, number},
      {{"outliers", "0", "Share of the points"}, number},
      {{"clumps", "0", "That the outliers form; 0 scatters them"}, integer},
      {{"method", "auto", "auto, sos or sos-literal", true},
       word,
       as_words(names(ClusterMethod()))},
      {{"moment", "", "For sos and sos-literal: 2, 4, 6 or 8", true},
       integer,
       {},
       {"sos", "sos-literal"}},
      {{"given_k", "yes", "Whether the method is told k: yes or no", true}, word, {"no", "yes"}},
      {{"effort", "1", "Multiplies the number of starts", true}, number},
      {{"rivals", "auto", "Of the certificate: auto, common or matched", true},
       word,
       as_words(names(Rivals()))}};
}

/// The share of the points with a wrong label, once clusters are paired, largest overlap first.
/// Outliers pair with outliers.
double labelling_error(std::span<const int> found, std::span<const int> truth) {
  std::map<std::pair<int, int>, Index> shared;
  for (std::size_t row = 0; row < found.size(); ++row) ++shared[{found[row], truth[row]}];
  std::vector<std::pair<std::pair<int, int>, Index>> pairs(shared.begin(), shared.end());
  std::ranges::stable_sort(pairs, {}, [](const auto& pair) { return -pair.second; });
  std::set<int> paired_found;
  std::set<int> paired_truth;
  Index wrong = std::ssize(truth);
  for (const auto& [labels, count] : pairs) {
    const auto [ours, theirs] = labels;
    if ((ours < 0) != (theirs < 0) || paired_found.contains(ours) || paired_truth.contains(theirs))
      continue;
    paired_found.insert(ours);
    paired_truth.insert(theirs);
    wrong -= count;
  }
  return static_cast<double>(wrong) / static_cast<double>(truth.size());
}

ByOrder epsilons_by_order(const ClusterCertificate& certificate, const TensorView& points,
                          int threads) {
  ByOrder epsilons;
  with_threads(threads, [&] {
    Monitor monitor({});
    const Rows table(points);
    epsilons = ClaimChecker(table, certificate.labels, certificate.claim, monitor, true)
                   .epsilons_by_order();
  });
  return epsilons;
}

TrialOutcome run_clustering(const SimulatedMixture& instance, const GridPoint& point,
                            const Control& control) {
  const ClusterResult result =
      cluster(instance.points.view,
              {.k = point.choice<bool>("given_k") ? point.given_integer("k") : std::nullopt,
               .method = point.choice<ClusterMethod>("method"),
               .moment = point.given_integer("moment"),
               .effort = point.number("effort"),
               .certificate = CertificateSettings{.rivals = point.choice<Rivals>("rivals")},
               .seed = instance.settings.seed,
               .control = control});
  if (result.status == Status::cancelled) return {result.status};
  Guarantee guarantee{.epsilon = NAN};
  ByOrder by_order = ByOrder::Constant(NAN);
  if (result.certification) {
    guarantee = result.certification->certificate.claim.guarantee;
    by_order =
        epsilons_by_order(result.certification->certificate, instance.points.view, control.threads);
  }
  return {result.status,
          {static_cast<double>(result.partition.k()),
           labelling_error(result.labels, instance.labels), guarantee.informative ? 1.0 : 0.0,
           guarantee.epsilon, by_order[0], by_order[1], by_order[2], by_order[3], result.seconds}};
}

TrialRunner draw_mixture(const GridPoint& data, std::uint64_t seed, const Control& drawing) {
  SimulatedMixture simulated = simulate_mixture({.n = data.integer("n"),
                                                 .d = data.integer("d"),
                                                 .k = data.integer("k"),
                                                 .separation = data.number("separation"),
                                                 .layout = data.choice<CenterLayout>("layout"),
                                                 .pancakes = data.number("pancakes"),
                                                 .elongation = data.number("elongation"),
                                                 .skew = data.number("skew"),
                                                 .student_t = data.given("student_t"),
                                                 .size_ratio = data.number("size_ratio"),
                                                 .scale_ratio = data.number("scale_ratio"),
                                                 .unit_ratio = data.number("unit_ratio"),
                                                 .outliers = data.number("outliers"),
                                                 .clumps = data.integer("clumps"),
                                                 .missing = data.number("missing"),
                                                 .seed = seed,
                                                 .control = drawing});
  if (simulated.status != Status::done) return {};
  return std::bind_front(run_clustering, std::move(simulated));
}

}  // namespace

const Experiment& mixture_experiment() {
  static const Experiment experiment{
      .axes = mixture_axes(),
      .outcomes = {"clusters", "error", "informative", "epsilon", "epsilon_2", "epsilon_4",
                   "epsilon_6", "epsilon_8", "seconds"},
      .signal = "separation",
      .success = "error<=0.05",
      .draw = draw_mixture};
  return experiment;
}

}  // namespace planted

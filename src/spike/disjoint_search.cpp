#include "spike/disjoint_search.hpp"

#include <optional>

#include "spike/settings.hpp"

namespace planted {
namespace {

/// Why no further search is made, if none is.
std::optional<Ending> reason_to_end(const Residual& residual, const SpikeProblem& problem,
                                    int found, const RecoverOptions& options, Monitor& monitor) {
  if (found == options.components) return Ending::count;
  if (!options.components && found == most_automatic_components) return Ending::limit;
  for (int factor = 0; factor < problem.factors(); ++factor) {
    if (std::ssize(residual.remaining(factor)) < problem.k[factor]) return Ending::explained;
  }
  monitor.share_time(options.components ? *options.components - found : 1);
  if (found > 0 && monitor.should_stop()) return Ending::stopped;
  return {};
}

}  // namespace

void find_disjoint(const DisjointFinder& finder, Residual& residual, Decomposer& decomposer,
                   Monitor& monitor, RecoverResult& result) {
  const RecoverOptions& options = result.settings;
  const SpikeProblem problem = decomposer.models()[0];
  for (int found = 0;; ++found) {
    if (const auto ending = reason_to_end(residual, problem, found, options, monitor)) {
      result.ending = *ending;
      break;
    }
    const Component component = finder.find(found);
    if (monitor.cancelled()) monitor.finish_regardless();
    Finding finding = decomposer.test(component);
    finding.component.search = component.search;
    finding.component.upper_bound = component.upper_bound;
    if (finder.retest) finder.retest(finding.component, found);
    if (!options.components && !is_significant(finding.component.significance, options)) {
      result.next = finding.component.significance;
      result.ending = monitor.should_stop() ? Ending::stopped : Ending::not_significant;
      break;
    }
    decomposer.accept(finding);
    decomposer.report(result, false);
    residual.erase(component.modes);
  }
  monitor.finish_regardless();
  decomposer.report(result, true);
}

}  // namespace planted

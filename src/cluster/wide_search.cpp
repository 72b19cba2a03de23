#include "cluster/wide_search.hpp"

#include <algorithm>

#include "cluster/kmeans.hpp"
#include "cluster/search.hpp"
#include "cluster/sketch.hpp"
#include "core/counting.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

/// A few columns would then outweigh the rest.
bool has_mixed_units(const Vector& spreads) {
  const Eigen::ArrayXd variances = (spreads / spreads.maxCoeff()).cwiseAbs2();
  return variances.square().mean() > 2 * std::pow(variances.mean(), 2);
}

/// Keeps the likeliest of the mixtures that sketches lead to.
class SketchSearch {
 public:
  SketchSearch(const Fitter& whole, std::span<const Index> rows, const ClusterOptions& options,
               Monitor& monitor)
      : whole_(whole),
        rows_(rows),
        dense_(is_dense(options.covariance)),
        options_(options),
        monitor_(monitor) {
    options_.covariance = Covariance::automatic;
  }

  /// Returns whether another sketch is worth trying.
  bool try_sketch(const Sample& sketch) {
    const auto [found, is_clear_cut] = search_mixture(sketch, options_, {}, monitor_);
    Fit fit = fitted_to_whole(sketch, found);
    if (whole_.clusters_filled(fit) < options_.k.value_or(1)) return true;
    if (!best_ || fit.score > best_->score) best_ = std::move(fit);
    return !is_clear_cut && !monitor_.should_stop();
  }

  [[nodiscard]] std::optional<Mixture> best() const {
    return best_ ? std::optional(best_->mixture) : std::nullopt;
  }

 private:
  [[nodiscard]] Fit fitted_to_whole(const Sample& sketch, const Mixture& found) const {
    const Fitter narrow(sketch, options_, monitor_);
    std::vector<int> parts = narrow.labels(narrow.assess(found, Sums::none));
    std::ranges::replace(parts, static_cast<int>(found.size()), -1);
    // One point at least must make a part.
    if (std::ranges::max(parts) < 0) parts.front() = 0;
    std::vector<int> labels = parts;
    Fit fit = whole_.converge(tallies_of(whole_.sample(), rows_, labels, dense_),
                              first_tails(whole_.sample(), found.size()), {2, 0});
    for (std::size_t place = 0; place < labels.size(); ++place) {
      if (labels[place] >= 0)
        fit.mixture.parts[labels[place]].cluster = found.parts[parts[place]].cluster;
    }
    return fit;
  }

  const Fitter& whole_;
  std::span<const Index> rows_;
  bool dense_;
  ClusterOptions options_;
  Monitor& monitor_;
  std::optional<Fit> best_;
};

}  // namespace

std::optional<Mixture> search_wide(Sample sample, const ClusterOptions& options, Monitor& monitor) {
  constexpr Index spare_axes = 3;  // Many more would make long clusters too dear to keep whole.
  constexpr Index most_axes = 32;
  const Fitter fitter(std::move(sample), options, monitor);
  const Sample& whole = fitter.sample();
  const Index k = options.k.value_or(3);
  const std::vector<Index> rows =
      thinned(indices_between(0, whole.count), std::clamp<Index>(8 * k, 1000, 2000));
  const Index axes = std::min({k + spare_axes, most_axes, divide_up(whole.count, 6)});
  const Sample plain = principal_sketch(whole, rows, Vector::Ones(whole.width()), axes, monitor);
  if (plain.width() == 1) return {};
  SketchSearch search(fitter, rows, options, monitor);
  if (search.try_sketch(plain) && has_mixed_units(whole.scales.spreads) &&
      search.try_sketch(principal_sketch(whole, rows, whole.scales.spreads, axes, monitor)))
    search.try_sketch(flattest_sketch(whole, rows, axes));
  return search.best();
}

}  // namespace planted

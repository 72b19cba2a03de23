#include "cluster/modeller.hpp"

#include <algorithm>

#include "cluster/grouping.hpp"
#include "cluster/missing.hpp"
#include "cluster/sos_methods.hpp"
#include "cluster/wide_search.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr Index least_search_size = 3000;
constexpr Index free_search_size = 12'000;
constexpr Index polishing_factor = 4;
constexpr int redraws = 4;

}  // namespace

Modeller::Modeller(const Rows& table, const ClusterOptions& options, Monitor& monitor)
    : table_(table), width_(table.width()), options_(options), monitor_(monitor) {
  const Draw draw = draw_rows(table.count(), options.weights, search_size(), next_key());
  const Matrix points = table.read(draw.rows);
  check_values(points, draw.rows, indices_between(0, width_));
  columns_ = choose_model_columns(points);
  table_ = table.with_columns(columns_.places);
  load(draw);
  undoes_rounding_ = !coarse_columns(columns_.scales, filled_.rows()).empty();
}

Index Modeller::search_size() const {
  if (!options_.k) return free_search_size;
  const Index per_cluster = std::min<Index>(240 + (8 * width_), 500);
  return std::clamp<Index>(per_cluster * *options_.k, least_search_size,
                           std::max<Index>(free_search_size, Index{60} * *options_.k));
}

void Modeller::load(const Draw& draw) {
  points_ = table_.read(draw.rows, columns_.origin);
  check_values(points_, draw.rows, columns_.places);
  has_gaps_ = points_.hasNaN();
  std::vector<Index> kept = without_copies(points_, columns_.scales);
  if (has_gaps_)
    std::erase_if(kept, [&](Index place) { return points_.row(place).array().isNaN().all(); });
  if (std::ssize(kept) < points_.rows()) points_ = points_(kept, Eigen::all).eval();
  draw_.weights = draw.weights(kept);
  for (Index& place : kept) place = draw.rows[place];
  draw_.rows = std::move(kept);
  filled_ =
      has_gaps_ ? filled_from_neighbours(points_, columns_.scales.spreads, next_key()) : points_;
  if (has_gaps_ && mixture_)
    redraw_missing(points_, *mixture_, columns_.scales.widths, next_key(), filled_);
}

Sample Modeller::sample() const {
  Matrix points = filled_;
  if (undoes_rounding_) {
    RandomStream random({options_.seed, Purpose::points});
    for (const Index column : coarse_columns(columns_.scales, points.rows())) {
      for (double& value : points.col(column))
        value += columns_.scales.steps[column] * (random.uniform() - 0.5);
    }
  }
  return {points, draw_.weights, columns_.scales};
}

/// Points that are spread over their rounding can be cut where the points themselves cannot.
bool Modeller::fills_every_cluster(const Mixture& mixture) const {
  const Fitter fitter({filled_, draw_.weights, columns_.scales}, options_, monitor_);
  return fitter.clusters_filled(fitter.assess(mixture, Sums::none)) >= options_.k.value_or(1);
}

/// Stochastic expectation-maximisation: the missing cells and the model are updated in turn.
void Modeller::redraw() {
  for (int round = 0; round < redraws && !monitor_.should_stop(); ++round) {
    redraw_missing(points_, *mixture_, columns_.scales.widths, next_key(), filled_);
    mixture_ = refit(*mixture_, sample(), options_, monitor_);
  }
}

Clustering Modeller::search_sample(const std::optional<Mixture>& known) const {
  if (is_wide(filled_.rows(), filled_.cols())) {
    if (auto mixture = search_wide(sample(), options_, monitor_)) return {*mixture, false};
  }
  return search_mixture(sample(), options_, known, monitor_);
}

void Modeller::search() {
  Clustering first = search_sample({});
  if (undoes_rounding_ && !fills_every_cluster(first.mixture)) {
    undoes_rounding_ = false;
    first = search_sample({});
  }
  mixture_ = first.mixture;
  for (int round = 0; round < 2 && has_gaps_ && !monitor_.should_stop(); ++round) {
    redraw();
    mixture_ = search_sample(mixture_).mixture;
  }
  if (has_gaps_) redraw();
  if (table_.count() <= 2 * search_size() || first.is_clear_cut || monitor_.should_stop()) return;
  load(draw_rows(table_.count(), options_.weights, polishing_factor * search_size(), next_key()));
  mixture_ = refit(*mixture_, sample(), options_, monitor_);
}

bool Modeller::search_among_outliers(std::span<const int> labels) {
  if (!options_.k || table_.count() <= search_size() || monitor_.should_stop()) return false;
  std::vector<Index> outliers;
  for (Index row = 0; row < table_.count(); ++row) {
    if (labels[row] < 0 && (options_.weights.empty() || options_.weights[row] > 0))
      outliers.push_back(row);
  }
  if (outliers.size() < 8 || std::ssize(outliers) > table_.count() / 100) return false;
  Mixture grouped = *mixture_;
  if (std::ssize(group_parts(grouped, {sample(), options_, monitor_})) >= *options_.k) return false;

  Draw draw = draw_rows(table_.count(), options_.weights, search_size(), next_key());
  const double typical = draw.weights.mean();
  for (const Index row : thinned(outliers, search_size() / 10)) draw.rows.push_back(row);
  draw.weights.conservativeResizeLike(Vector::Constant(std::ssize(draw.rows), typical));
  load(draw);
  const double background = mixture_->background;
  mixture_ = search_sample(mixture_).mixture;
  // This sample holds far more than its share of outliers.
  mixture_->background = std::min(background, mixture_->background);
  return true;
}

std::pair<SosProgramReport, std::vector<int>> Modeller::round_pseudoexpectation() {
  const Fitter fitter(sample(), options_, monitor_);
  SosTask task{filled_, fitter.labels(fitter.assess(*mixture_, Sums::none)), model().clusters(),
               *options_.moment, options_.seed};
  for (int& label : task.pilot)
    label = label == mixture_->size() ? -1 : mixture_->parts[label].cluster;
  monitor_.begin_stage("solving");
  const SosRounding rounding = options_.method == ClusterMethod::sos
                                   ? round_pairwise(task, monitor_)
                                   : round_literal(task, monitor_);
  SosProgramReport report{
      rounding.converged,
      rounding.size,
      rounding.bound,
      rounding.steps,
      {},
      {rounding.comembership.data(), rounding.comembership.data() + rounding.comembership.size()}};
  for (const Index place : rounding.rows) report.rows.push_back(draw_.rows[place]);
  std::vector<int> labels = rounding.labels;
  const Sample solved(filled_(rounding.rows, Eigen::all), Vector::Ones(std::ssize(labels)),
                      columns_.scales);
  require(std::ranges::max(labels) >= 0,
          "the program placed no point in any cluster; use the method auto");
  const Tallies tallies =
      tallies_of(solved, indices_between(0, solved.count), labels, is_dense(mixture_->family));
  mixture_ = estimate(tallies, mixture_->family, mixture_->tails, solved);
  mixture_->number_parts();
  if (solved.count < filled_.rows()) mixture_ = refit(*mixture_, sample(), options_, monitor_);
  return {std::move(report), std::move(labels)};
}

MixtureModel Modeller::model() const {
  Vector widths = columns_.scales.widths;
  const double excess = mixture_->log_volume - widths.array().log().sum();
  if (excess > 0) widths *= std::exp(excess / static_cast<double>(widths.size()));
  MixtureModel model{
      .width = width_, .columns = columns_.places, .ranges = {widths.begin(), widths.end()}};
  publish(*mixture_, columns_.origin, model);
  return model;
}

}  // namespace planted

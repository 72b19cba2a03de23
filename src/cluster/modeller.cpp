#include "cluster/modeller.hpp"

#include <algorithm>
#include <set>

#include "cluster/grouping.hpp"
#include "cluster/missing.hpp"
#include "cluster/search.hpp"
#include "cluster/sos_methods.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr Index least_search_size = 3000;
constexpr Index free_search_size = 12'000;
constexpr Index polishing_factor = 4;
constexpr int redraws = 4;

void check_values(const Matrix& points, std::span<const Index> rows) {
  if ((points.array().abs() >= largest_value).count() == 0) return;
  for (Index place = 0; place < points.rows(); ++place) {
    for (Index column = 0; column < points.cols(); ++column)
      check_value(points(place, column), rows[place], column);
  }
}

std::vector<Index> varying_columns(const Matrix& points) {
  std::vector<Index> columns;
  for (Index column = 0; column < points.cols(); ++column) {
    const double range = points.col(column).maxCoeff<Eigen::PropagateNumbers>() -
                         points.col(column).minCoeff<Eigen::PropagateNumbers>();
    require(!(range > 0 && range < 1 / largest_value),
            "column {} (counting from 0) varies by only {:g}; rescale it", column, range);
    if (range > 0) columns.push_back(column);
  }
  // Points that are all the same are one cluster, in any column that they have.
  for (Index column = 0; column < points.cols() && columns.empty(); ++column) {
    if (!points.col(column).array().isNaN().all()) columns.push_back(column);
  }
  require(!columns.empty(), "every cell is missing");
  return columns;
}

/// A column that is a sum of others, as a total is, would let every part be flat in one direction.
std::vector<Index> columns_to_model(const Matrix& points, const ColumnScales& scales) {
  std::vector<Index> all = indices_between(0, points.cols());
  if (points.cols() < 2 || points.cols() > most_dense_columns) return all;
  // One far row would make any two of its columns look alike, and NaN fails the test too.
  Eigen::Array<bool, Eigen::Dynamic, 1> is_typical =
      Eigen::Array<bool, Eigen::Dynamic, 1>::Ones(points.rows());
  for (const Index column : all)
    is_typical = is_typical && points.col(column).array().abs() <= scales.ranges[column];
  std::vector<Index> rows = indices_between(0, points.rows());
  std::erase_if(rows, [&](Index row) { return !is_typical[row]; });
  if (std::ssize(rows) < std::max(3 * points.cols(), points.rows() / 2)) return all;
  std::vector<Index> kept = independent_columns(points(rows, Eigen::all));
  return kept.empty() ? all : kept;
}

/// A part for each label that some row has. The labels are renumbered to match.
Mixture mixture_of_labels(const Sample& sample, std::vector<int>& labels, Covariance family,
                          Tails tails) {
  const int greatest = std::ranges::max(labels);
  require(greatest >= 0, "the program placed no point in any cluster; use the method auto");
  Tallies tallies{{}, static_cast<double>(std::ranges::count(labels, -1))};
  for (const std::vector<Index>& rows : rows_by_label(labels, greatest + 1)) {
    if (rows.empty()) continue;
    for (const Index row : rows) labels[row] = static_cast<int>(tallies.parts.size());
    tallies.parts.push_back(
        tally_of(sample.points(rows, Eigen::all), sample.weights(rows), is_dense(family)));
  }
  Mixture mixture = estimate(tallies, family, tails, sample);
  for (int cluster = 0; Part & part : mixture.parts) part.cluster = cluster++;
  return mixture;
}

}  // namespace

Modeller::Modeller(const Rows& table, const ClusterOptions& options, Monitor& monitor)
    : table_(table), options_(options), monitor_(monitor), frame_{.width = table.width()} {
  Draw draw = draw_rows(table.count(), options.weights, search_size(), next_key());
  const Matrix points = table.read(draw.rows);
  check_values(points, draw.rows);
  set_columns(table, points, varying_columns(points));
  if (const auto kept = columns_to_model(table_.read(draw.rows, origin_), scales_);
      std::ssize(kept) < table_.width()) {
    std::vector<Index> columns;
    columns.reserve(kept.size());
    for (const Index place : kept) columns.push_back(frame_.columns[place]);
    set_columns(table, points, std::move(columns));
  }
  frame_.ranges.assign(scales_.widths.begin(), scales_.widths.end());
  load(draw);
  undoes_rounding_ = !coarse_columns(scales_, filled_.rows()).empty();
}

void Modeller::set_columns(const Rows& table, const Matrix& points, std::vector<Index> columns) {
  frame_.columns = std::move(columns);
  table_ = table.with_columns(frame_.columns);
  const std::vector<Index> few = thinned(indices_between(0, points.rows()), 255);
  origin_ = Vector::NullaryExpr(table_.width(), [&](Index place) {
    const double median = quantile(points(few, frame_.columns[place]), 0.5);
    return std::isnan(median) ? quantile(points.col(frame_.columns[place]), 0.5) : median;
  });
  scales_ = column_scales(points(Eigen::all, frame_.columns).rowwise() - origin_.transpose());
}

Index Modeller::search_size() const {
  if (!options_.k) return free_search_size;
  const Index per_cluster = std::min<Index>(240 + (8 * frame_.width), 500);
  return std::clamp<Index>(per_cluster * *options_.k, least_search_size,
                           std::max<Index>(free_search_size, Index{60} * *options_.k));
}

void Modeller::load(const Draw& draw) {
  points_ = table_.read(draw.rows, origin_);
  check_values(points_, draw.rows);
  has_gaps_ = points_.hasNaN();
  std::vector<Index> kept = without_copies(points_, scales_);
  if (has_gaps_)
    std::erase_if(kept, [&](Index place) { return points_.row(place).array().isNaN().all(); });
  if (std::ssize(kept) < points_.rows()) points_ = points_(kept, Eigen::all).eval();
  draw_.weights = draw.weights(kept);
  for (Index& place : kept) place = draw.rows[place];
  draw_.rows = std::move(kept);
  filled_ = has_gaps_ ? filled_from_neighbours(points_, scales_.spreads, next_key()) : points_;
  if (has_gaps_ && mixture_)
    redraw_missing(points_, *mixture_, scales_.widths, next_key(), filled_);
}

Sample Modeller::sample() const {
  Matrix points = filled_;
  if (undoes_rounding_) {
    RandomStream random({options_.seed, Purpose::points});
    for (const Index column : coarse_columns(scales_, points.rows())) {
      for (double& value : points.col(column))
        value += scales_.steps[column] * (random.uniform() - 0.5);
    }
  }
  return {points, draw_.weights, scales_};
}

/// Points that are spread over their rounding can be cut where the points themselves cannot.
bool Modeller::fills_every_cluster(const Mixture& mixture) const {
  const Fitter fitter({filled_, draw_.weights, scales_}, options_, monitor_);
  std::set<int> filled;
  for (const int part : fitter.labels(fitter.assess(mixture, Sums::none))) {
    if (part < mixture.size() && mixture.parts[part].cluster >= 0)
      filled.insert(mixture.parts[part].cluster);
  }
  return std::ssize(filled) >= options_.k.value_or(1);
}

/// Stochastic expectation-maximisation: the missing cells and the model are updated in turn.
void Modeller::redraw() {
  for (int round = 0; round < redraws && !monitor_.should_stop(); ++round) {
    redraw_missing(points_, *mixture_, scales_.widths, next_key(), filled_);
    mixture_ = refit(*mixture_, sample(), options_, monitor_);
  }
}

void Modeller::search() {
  Clustering first = search_mixture(sample(), options_, {}, monitor_);
  if (undoes_rounding_ && !fills_every_cluster(first.mixture)) {
    undoes_rounding_ = false;
    first = search_mixture(sample(), options_, {}, monitor_);
  }
  mixture_ = first.mixture;
  for (int round = 0; round < 2 && has_gaps_ && !monitor_.should_stop(); ++round) {
    redraw();
    mixture_ = search_mixture(sample(), options_, mixture_, monitor_).mixture;
  }
  if (has_gaps_) redraw();
  if (table_.count() <= search_size() || first.is_clear_cut || monitor_.should_stop()) return;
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
  mixture_ = search_mixture(sample(), options_, mixture_, monitor_).mixture;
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
                      scales_);
  mixture_ = mixture_of_labels(solved, labels, mixture_->family, mixture_->tails);
  if (solved.count < filled_.rows()) mixture_ = refit(*mixture_, sample(), options_, monitor_);
  return {std::move(report), std::move(labels)};
}

MixtureModel Modeller::model() const {
  MixtureModel model = frame_;
  publish(*mixture_, origin_, model);
  return model;
}

}  // namespace planted

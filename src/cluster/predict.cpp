#include "cluster/predict.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/missing.hpp"
#include "cluster/posterior.hpp"
#include "core/counting.hpp"
#include "core/job.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr double labelling_depth = 36;
constexpr Index cells_per_task = Index{1} << 19U;

bool has_one_part_each(const Mixture& mixture, Index clusters) {
  return std::ranges::is_permutation(mixture.parts, indices_between(0, clusters), {},
                                     &Part::cluster);
}

class Labeller {
 public:
  Labeller(const MixtureModel& model, const Rows& table)
      : mixture_(mixture_of(model, origin_)),
        densities_(mixture_, labelling_depth),
        table_(table.with_columns(model.columns)),
        columns_(model.columns),
        log_ranges_(Eigen::Map<const Vector>(model.ranges.data(), mixture_.width()).array().log()),
        clusters_(model.clusters()),
        has_one_part_each_(has_one_part_each(mixture_, clusters_)) {}

  /// Returns the rows' log-likelihood.
  double label(Index begin, Index end, Prediction& prediction) const {
    const bool nearest_wins = has_one_part_each_ && prediction.probabilities.empty();
    double total = 0;
    const Index height = std::min(Rows::batch, divide_up(end - begin, tile_rows) * tile_rows);
    Matrix points = Matrix::Zero(height, mixture_.width());
    Matrix findings(height, finding_count);
    Matrix chances(height, mixture_.size() + 1);
    for (Index first = begin; first < end; first += Rows::batch) {
      const Index count = std::min(end - first, Rows::batch);
      table_.read(indices_between(first, first + count), origin_, points);
      const bool is_whole = points.topRows(count).cwiseAbs().sum() < largest_value;
      Batch batch{&points, 0, count, &findings};
      if (!nearest_wins || !is_whole) batch.chances = &chances.setZero();
      expect(densities_, batch);
      if (batch.chances == nullptr) {
        record_nearest(findings.topRows(count), first, prediction);
      } else {
        chances.rightCols(1) = findings.col(stray_chance);
        for (Index at = 0; at < count && !is_whole; ++at) {
          if (points.row(at).cwiseAbs().sum() < largest_value) continue;
          chances.row(at) = partial_chances(points.row(at), first + at, findings(at, log_density));
        }
        record(chances.topRows(count), first, prediction);
      }
      total += findings.col(log_density).head(count).sum();
    }
    return total;
  }

 private:
  [[nodiscard]] Vector partial_chances(const Vector& cells, Index row, double& density) const {
    for (Index place = 0; place < cells.size(); ++place)
      check_value(cells[place], row, columns_[place]);
    density = 0;
    if (cells.array().isNaN().all()) return Vector::Unit(mixture_.size() + 1, mixture_.size());
    const PartialRow partial(mixture_, log_ranges_, cells);
    density = partial.log_density();
    return partial.chances();
  }

  void record_nearest(const MatrixView& findings, Index first, Prediction& prediction) const {
    for (Index row = 0; row < findings.rows(); ++row) {
      const int nearest = mixture_.parts[static_cast<Index>(findings(row, nearest_part))].cluster;
      prediction.labels[first + row] = findings(row, stray_chance) > 0.5 ? -1 : nearest;
    }
  }

  void record(const MatrixView& chances, Index first, Prediction& prediction) const {
    Matrix shares = Matrix::Zero(chances.rows(), clusters_ + 1);
    shares.rightCols(1) = chances.rightCols(1);
    for (Index part = 0; part < mixture_.size(); ++part) {
      const int cluster = mixture_.parts[part].cluster;
      shares.col(cluster < 0 ? clusters_ : cluster) += chances.col(part);
    }
    for (Index row = 0; row < shares.rows(); ++row) {
      int& label = prediction.labels[first + row];
      shares.row(row).head(clusters_).maxCoeff(&label);
      if (shares(row, clusters_) > 0.5) label = -1;
    }
    if (prediction.probabilities.empty()) return;
    Eigen::Map<Matrix>(&prediction.probabilities[first * shares.cols()], shares.cols(),
                       shares.rows()) = shares.transpose();
  }

  Vector origin_;
  Mixture mixture_;
  Densities densities_;
  Rows table_;
  std::vector<Index> columns_;
  Vector log_ranges_;
  Index clusters_;
  bool has_one_part_each_;
};

}  // namespace

Prediction label_rows(const MixtureModel& model, const Rows& table, bool probabilities,
                      Monitor& monitor, bool stoppable) {
  require(table.width() == model.width, "the table has {} columns, and the model is for {}",
          table.width(), model.width);
  const Labeller labeller(model, table);
  Prediction prediction{.labels = std::vector<int>(table.count())};
  if (probabilities) prediction.probabilities.resize(table.count() * (model.clusters() + 1));
  monitor.begin_stage("labelling", std::log(table.count()));
  const Index grain = std::clamp(cells_per_task / table.width() / tile_rows * tile_rows, tile_rows,
                                 16 * Rows::batch);
  std::vector<double> totals(divide_up(table.count(), grain));
  parallel_ranges(table.count(), grain, [&](Index begin, Index end) {
    if (monitor.should_stop() && stoppable) monitor.throw_if_cancelled();
    totals[begin / grain] = labeller.label(begin, end, prediction);
    monitor.advance(static_cast<double>(end - begin));
  });
  prediction.log_likelihood = std::accumulate(totals.begin(), totals.end(), 0.0);
  return prediction;
}

Prediction predict(const MixtureModel& model, const TableView& points,
                   const PredictOptions& options) {
  Monitor monitor(options.control);
  const SerialBlas serial;
  Prediction prediction;
  const bool finished = run_cancellable(options.control.threads, [&] {
    prediction = label_rows(model, Rows(points), options.probabilities, monitor, true);
    prediction.sizes.resize(model.clusters());
    for (const int label : prediction.labels) {
      ++(label < 0 ? prediction.outliers : prediction.sizes[label]);
    }
  });
  if (!finished) prediction.status = Status::cancelled;
  prediction.seconds = monitor.seconds();
  return prediction;
}

}  // namespace planted

#include "cluster/predict.hpp"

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
constexpr Index batches_per_task = 16;

class Labeller {
 public:
  Labeller(const MixtureModel& model, const Rows& table)
      : mixture_(mixture_of(model, origin_)),
        densities_(mixture_, labelling_depth),
        table_(table.with_columns(model.columns)),
        columns_(model.columns),
        log_ranges_(Eigen::Map<const Vector>(model.ranges.data(), mixture_.width()).array().log()),
        clusters_(model.clusters()) {}

  /// Returns the rows' log-likelihood.
  double label(Index begin, Index end, Prediction& prediction) const {
    double total = 0;
    Matrix points = Matrix::Zero(Rows::batch, mixture_.width());
    Matrix findings(Rows::batch, finding_count);
    Matrix chances(Rows::batch, mixture_.size() + 1);
    Matrix shares(Rows::batch, clusters_ + 1);
    for (Index first = begin; first < end; first += Rows::batch) {
      const std::vector<Index> rows = indices_between(first, std::min(end, first + Rows::batch));
      table_.read(rows, origin_, points);
      chances.setZero();
      expect(densities_, {&points, 0, Rows::batch, &findings, &chances});
      chances.rightCols(1) = findings.col(stray_chance);
      const Vector sizes = points.cwiseAbs().rowwise().sum();
      for (const Index row : rows) {
        const Index at = row - first;
        double density = findings(at, log_density);
        if (!(sizes[at] < largest_value))
          chances.row(at) = partial_chances(points.row(at), row, density);
        total += density;
      }
      shares.setZero();
      shares.rightCols(1) = chances.rightCols(1);
      for (Index part = 0; part < mixture_.size(); ++part) {
        const int cluster = mixture_.parts[part].cluster;
        shares.col(cluster < 0 ? clusters_ : cluster) += chances.col(part);
      }
      record(shares.topRows(std::ssize(rows)), first, prediction);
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

  void record(const MatrixView& shares, Index first, Prediction& prediction) const {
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
  constexpr Index grain = batches_per_task * Rows::batch;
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

#include "cluster/missing.hpp"

#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr Index rows_per_draw = 128;

/// Runs task(row, random) for each row that has a missing cell.
template <class Task>
void for_partial_rows(const Matrix& points, RandomKey key, const Task& task) {
  const std::uint64_t seed = RandomStream(key).bits();
  parallel_ranges(points.rows(), rows_per_draw, [&](Index begin, Index end) {
    RandomStream random({seed, key.purpose, static_cast<std::uint32_t>(begin)});
    for (Index row = begin; row < end; ++row) {
      if (points.row(row).hasNaN()) task(row, random);
    }
  });
}

}  // namespace

// With precision P and the missing cells M of the offset r set to zero, the observed cells' squared
// distance is r'Pr - b'inv(P_MM)b for b = (Pr)_M, and their covariance's determinant is the whole
// one's times that of P_MM.
PartialRow::PartialRow(const Mixture& mixture, const Vector& log_ranges, const Vector& row)
    : mixture_(mixture), chances_(mixture.size() + 1), distances_(mixture.size()) {
  for (Index column = 0; column < row.size(); ++column) {
    if (std::isnan(row[column])) missing_.push_back(column);
  }
  const bool dense = is_dense(mixture.form(0).covariance());
  for (const Ellipsoid& form : mixture.forms) {
    tight_.emplace_back(dense ? Matrix(form.precision()(missing_, missing_))
                              : Matrix(form.precision()(missing_, Eigen::all)));
  }
  const Index present = row.size() - std::ssize(missing_);
  const double freedom = mixture.tails.freedom();
  const double log_peak = mixture.tails.log_peak(present);
  expected_.setZero(std::ssize(missing_), mixture.size());
  Vector offset;
  for (Index index = 0; index < mixture.size(); ++index) {
    const Part& part = mixture.parts[index];
    const Ellipsoid& form = mixture.form(index);
    const Ellipsoid& tight = tight_[tight_.size() == 1 ? 0 : index];
    offset = row - part.mean;
    for (const Index column : missing_) offset[column] = 0;
    if (dense) {
      expected_.col(index) = -tight.solve(form.solve(offset)(missing_));
      offset(missing_) = expected_.col(index);
      distances_[index] = (form.whitener().transpose() * offset).squaredNorm() / part.scale;
    } else {
      distances_[index] = offset.cwiseAbs2().dot(form.precision().col(0)) / part.scale;
    }
    const double log_determinant = form.log_determinant() + tight.log_determinant() +
                                   (static_cast<double>(present) * std::log(part.scale));
    chances_[index] =
        std::log(part.weight) + log_peak - (log_determinant / 2) -
        ((freedom + static_cast<double>(present)) / 2 * std::log1p(distances_[index] / freedom));
  }
  chances_[mixture.size()] =
      std::log(mixture.background) - mixture.log_volume + log_ranges(missing_).sum();
  const double top = chances_.maxCoeff();
  chances_ = (chances_.array() - top).exp();
  log_density_ = top + std::log(chances_.sum());
  chances_ /= chances_.sum();
}

void PartialRow::draw(RandomStream& random, const Vector& noise, Vector& filled) const {
  Index index = 0;
  for (double left = random.uniform(); index < mixture_.size() && (left -= chances_[index]) >= 0;)
    ++index;
  if (index == mixture_.size()) return;
  const Part& part = mixture_.parts[index];
  const Ellipsoid& tight = tight_[tight_.size() == 1 ? 0 : index];
  const double freedom = mixture_.tails.freedom();
  const auto present = static_cast<double>(filled.size() - expected_.rows());
  const double size = std::sqrt(part.scale * (freedom + distances_[index]) / (freedom + present));
  const Vector shaped = is_dense(tight.covariance())
                            ? Vector(tight.whitener() * noise(missing_))
                            : Vector(tight.whitener().cwiseProduct(noise(missing_)));
  filled(missing_) = part.mean(missing_) + expected_.col(index) + (size * shaped);
}

Matrix filled_from_neighbours(const Matrix& points, const Vector& spreads, RandomKey key) {
  constexpr Index most_donors = 384;
  const Matrix donors = points(
      RandomStream(key).distinct(std::min(most_donors, points.rows()), points.rows()), Eigen::all);
  const Eigen::ArrayXXd known = (!donors.array().isNaN()).cast<double>();
  const Eigen::ArrayXXd values = donors.array().isNaN().select(0, donors.array());
  // Copies of a few donors would look like clumps, so the fewer they are the more they are blurred.
  const Eigen::ArrayXd blur =
      spreads.array() * (1e-3 + (1 - known.colwise().mean().transpose()).square());
  Matrix filled = points;
  for_partial_rows(points, key, [&](Index row, RandomStream& random) {
    // A donor that shares few cells is taken to be at a typical distance in one more.
    Eigen::ArrayXd squares = Eigen::ArrayXd::Constant(donors.rows(), 2);
    Eigen::ArrayXd shared = Eigen::ArrayXd::Ones(donors.rows());
    for (Index column = 0; column < points.cols(); ++column) {
      if (std::isnan(points(row, column))) continue;
      squares += known.col(column) *
                 ((values.col(column) - points(row, column)) * (1 / spreads[column])).square();
      shared += known.col(column);
    }
    squares /= shared;
    for (Index column = 0; column < points.cols(); ++column) {
      if (!std::isnan(points(row, column))) continue;
      Index donor = 0;
      (squares + ((1 - known.col(column)) * 1e300)).minCoeff(&donor);
      filled(row, column) =
          values(donor, column) + (blur[column] * (random.uniform() + random.uniform() - 1));
    }
  });
  return filled;
}

void redraw_missing(const Matrix& points, const Mixture& mixture, const Vector& ranges,
                    RandomKey key, Matrix& filled) {
  const Vector log_ranges = ranges.array().log();
  Eigen::MatrixXf noise(points.cols(), points.rows());
  fill_normal({key.seed, Purpose::points, key.task}, 0,
              {noise.data(), static_cast<std::size_t>(noise.size())});
  for_partial_rows(points, key, [&](Index row, RandomStream& random) {
    Vector cells = filled.row(row);
    PartialRow(mixture, log_ranges, points.row(row))
        .draw(random, noise.col(row).cast<double>(), cells);
    filled.row(row) = cells;
  });
}

}  // namespace planted

#include "cluster/estimation.hpp"

#include <bit>
#include <numbers>

#include "cluster/posterior.hpp"
#include "core/distributions.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

// Outliers are a minority, and lie far more thinly than a cluster's points. Without these limits
// the background would claim evenly spread data.
constexpr double most_background = 0.4;
constexpr double most_relative_density = 0.1;

/// The tallies' covariances as the family sees them.
std::vector<Matrix> spreads_of(const Tallies& tallies, Covariance family, const Sample& sample) {
  std::vector<Matrix> spreads;
  spreads.reserve(tallies.parts.size());
  for (const Tally& tally : tallies.parts) {
    spreads.push_back(is_dense(family) ? tally.covariance : Matrix(diagonal_of(tally.covariance)));
    // Values on a grid already vary by its rounding, unless they are all the same.
    add_to_diagonal(spreads.back(),
                    (sample.scales.floors - diagonal_of(tally.covariance)).cwiseMax(0) +
                        (1e-3 * sample.scales.floors));
  }
  return spreads;
}

Ellipsoid mean_form(const std::vector<Matrix>& spreads, const Vector& weights, Covariance family) {
  Matrix sum = 0 * spreads.front();
  for (Index part = 0; part < weights.size(); ++part) sum += weights[part] * spreads[part];
  if (is_round(family)) sum.setConstant(sum.mean());
  return Ellipsoid(std::move(sum));
}

/// Each part's size beside the form. A part of few points cannot be far smaller than the rest.
Vector sizes_beside(const Ellipsoid& form, const std::vector<Matrix>& spreads,
                    const Vector& counts) {
  const Vector sizes = Vector::NullaryExpr(
      counts.size(), [&](Index part) { return form.relative_size(spreads[part]); });
  const double typical = std::exp(counts.dot(sizes.array().log().matrix()) / counts.sum());
  return sizes.array() + (typical / counts.array().max(1).square());
}

void set_background(Mixture& mixture, double count, const Sample& sample) {
  double typical = 0;
  for (Index part = 0; part < mixture.size(); ++part)
    typical += mixture.parts[part].weight * mixture.typical_log_density(part);
  mixture.log_volume = sample.scales.widths.array().log().sum();
  if (is_wide(sample.count, sample.width())) {
    // No weight could then be small enough, so the box grows until it is thinner than every part.
    const double margin = 4 * std::sqrt(sample.width());
    for (Index part = 0; part < mixture.size(); ++part)
      mixture.log_volume = std::max(mixture.log_volume, margin - mixture.typical_log_density(part));
  }
  // One point less than it holds lets an idle background die out quickly.
  mixture.background =
      std::min({std::max(count - 1, least_background) / sample.total, most_background,
                most_relative_density * std::exp(std::max(typical + mixture.log_volume, -300.0))});
  for (Part& part : mixture.parts) part.weight *= 1 - mixture.background;
}

/// The squared distances in bins of an eighth of an octave: each one's mean, and its weight.
std::pair<Eigen::ArrayXd, Eigen::ArrayXd> binned_distances(const Matrix& findings,
                                                           const Sample& sample) {
  constexpr double lowest = 0x1p-8;
  constexpr double highest = 0x1p32;
  const auto rank = [](double value) {
    return static_cast<Index>(std::bit_cast<std::uint64_t>(value) >> 49U);
  };
  Eigen::Array2Xd bins = Eigen::Array2Xd::Zero(2, rank(highest) - rank(lowest) + 1);
  for (Index row = 0; row < sample.count; ++row) {
    if (!(findings(row, drawn_distance) >= 0)) continue;
    const double distance = std::clamp(findings(row, drawn_distance), lowest, highest);
    const double weight = sample.weights[row];
    bins.col(rank(distance) - rank(lowest)) += Eigen::Array2d(weight * distance, weight);
  }
  std::vector<Index> used;
  for (Index bin = 0; bin < bins.cols(); ++bin) {
    if (bins(1, bin) > 1e-3) used.push_back(bin);
  }
  return {bins(0, used).transpose() / bins(1, used).transpose(), bins(1, used).transpose()};
}

struct TailFit {
  Tails tails;
  double factor;
  double score;
};

TailFit fit_tails(const Eigen::ArrayXd& distances, const Eigen::ArrayXd& weights,
                  const Sample& sample, Index parts) {
  const Index width = sample.width();
  TailFit best{Tails::gaussian(width), 1, -std::numeric_limits<double>::infinity()};
  double factor = 1;
  for (const int freedom : {0, 100, 40, 20, 12, 8, 6, 4, 3, 2}) {
    if (freedom > 0 && freedom < sample.least_freedom(parts)) break;
    const Tails tails = freedom == 0 ? Tails::gaussian(width) : Tails(freedom, width);
    for (int round = 0; round < 4; ++round) {
      const auto pulls = weights / (tails.freedom() + (distances / factor));
      factor = (pulls * distances).sum() / (static_cast<double>(width) * pulls.sum());
    }
    const double score =
        (weights.sum() *
         (tails.log_peak(width) - (static_cast<double>(width) * std::log(factor) / 2))) -
        (tails.exponent() * (weights * (distances / (factor * tails.freedom())).log1p()).sum()) -
        (tails.are_heavy() ? sample.price() : 0);
    if (score > best.score) best = {tails, factor, score};
  }
  return best;
}

}  // namespace

Tallies tallies_of(const Sample& sample, std::span<const Index> rows, std::vector<int>& labels,
                   bool dense) {
  Tallies tallies;
  for (std::size_t place = 0; place < labels.size(); ++place)
    tallies.background += labels[place] < 0 ? sample.weights[rows[place]] : 0;
  for (std::vector<Index>& members : rows_by_label(labels, std::ranges::max(labels) + 1)) {
    if (members.empty()) continue;
    for (Index& member : members) {
      labels[member] = static_cast<int>(tallies.parts.size());
      member = rows[member];
    }
    tallies.parts.push_back(
        tally_of(sample.points(members, Eigen::all), sample.weights(members), dense));
  }
  return tallies;
}

// The Bayesian information criterion, and a charge on each point. Real clusters are never quite of
// the model's shape, so more parts or freer ones always gain a little by bending to the difference.
// More parts would pass for clusters; with their number fixed, freer ones would shift the borders.
double price_of(const Mixture& mixture, const Sample& sample, bool finds_k) {
  const auto width = static_cast<double>(sample.width());
  const double own_sizes = 0.02 * std::sqrt(width);
  const double own_forms = 0.025 * (width + 1);
  const double freedom = shares_form(mixture.family) ? own_sizes : own_forms;
  const double shapes = is_tied(mixture.family) ? 0 : freedom;
  return (sample.price() * mixture.parameters()) +
         (static_cast<double>(mixture.size()) * sample.mean_price()) +
         (sample.total * (finds_k ? count_charge * std::log(mixture.size()) : shapes));
}

Mixture estimate(const Tallies& tallies, Covariance family, Tails tails, const Sample& sample) {
  const std::vector<Matrix> spreads = spreads_of(tallies, family, sample);
  const Vector counts = Vector::NullaryExpr(std::ssize(spreads),
                                            [&](Index part) { return tallies.parts[part].count; });
  const Vector shares = counts / counts.sum();
  Ellipsoid form = mean_form(spreads, shares, family);
  Vector sizes = Vector::Ones(counts.size());
  if (!is_tied(family)) {
    // Wide parts would otherwise set the form for all.
    form = mean_form(spreads, shares.cwiseQuotient(sizes_beside(form, spreads, counts)), family);
    sizes = sizes_beside(form, spreads, counts);
  }
  Mixture mixture{family, tails};
  for (Index part = 0; part < counts.size(); ++part) {
    mixture.parts.push_back({shares[part], tallies.parts[part].mean, sizes[part]});
    if (shares_form(family)) continue;
    // A part borrows the common form until it has several points for each of its variances' axes.
    const double needed = is_dense(family) ? 2.0 * static_cast<double>(sample.width() + 1) : 6;
    const double borrowed = 1 / (1 + std::pow(counts[part] / needed, 2));
    mixture.forms.emplace_back(((1 - borrowed) / sizes[part] * spreads[part]) +
                               (borrowed * form.covariance()));
  }
  if (shares_form(family)) mixture.forms.push_back(std::move(form));
  set_background(mixture, tallies.background, sample);
  return mixture;
}

double expected_fit(const Mixture& mixture, const Tallies& tallies, const Sample& sample) {
  const auto width = static_cast<double>(sample.width());
  const std::vector<Matrix> spreads = spreads_of(tallies, mixture.family, sample);
  double score = 0;
  for (Index part = 0; part < mixture.size(); ++part) {
    const double misfit =
        mixture.form(part).relative_size(spreads[part]) / mixture.parts[part].scale;
    score -= tallies.parts[part].count * (mixture.log_determinant(part) + (width * misfit)) / 2;
  }
  return score;
}

bool allows_own_forms(const Tallies& tallies, const Sample& sample) {
  return is_dense(tallies.parts.front().covariance) &&
         sample.count >= 2 * sample.width() * std::ssize(tallies.parts);
}

Mixture estimate_best(const Tallies& tallies, Tails tails, const Sample& sample, bool finds_k) {
  Mixture best = estimate(tallies, Covariance::tied_spherical, tails, sample);
  double best_score = expected_fit(best, tallies, sample) - price_of(best, sample, finds_k);
  for (const Covariance family :
       {Covariance::spherical, Covariance::tied_diagonal, Covariance::scaled_diagonal,
        Covariance::diagonal, Covariance::tied, Covariance::scaled, Covariance::full}) {
    if (is_dense(family) && !is_dense(tallies.parts.front().covariance)) break;
    if (family == Covariance::full && !allows_own_forms(tallies, sample)) break;
    Mixture mixture = estimate(tallies, family, tails, sample);
    const double score =
        expected_fit(mixture, tallies, sample) - price_of(mixture, sample, finds_k);
    if (!(score > best_score + 1e-6)) continue;
    best = std::move(mixture);
    best_score = score;
  }
  return best;
}

// Heavy tails could also cover gross outliers, and hide them from the background. So the far
// points may instead be set aside, and charged as if spread evenly over the logarithm of distance.
std::pair<Tails, double> estimate_tails(const Matrix& findings, const Sample& sample, Index parts) {
  constexpr double gross_ratio = 20;
  const auto [distances, weights] = binned_distances(findings, sample);
  if (weights.size() == 0) return {Tails::gaussian(sample.width()), 1};
  TailFit best = fit_tails(distances, weights, sample, parts);
  Index middle = 0;
  for (double left = weights.sum() / 2; (left -= weights[middle]) > 0;) ++middle;
  const Index far = (distances > gross_ratio * distances[middle]).count();
  const Index near = distances.size() - far;
  const double aside = weights.tail(far).sum();
  const double share = aside / weights.sum();
  if (share < 0.01) return {best.tails, best.factor};
  const TailFit core = fit_tails(distances.head(near), weights.head(near), sample, parts);
  const double half = static_cast<double>(sample.width()) / 2;
  const double span =
      std::max(1.0, std::log(distances[distances.size() - 1] / (gross_ratio * distances[middle])));
  const double charge =
      (aside * (std::log(share / span) + log_gamma(half) - (half * std::log(std::numbers::pi)))) -
      (half * (weights.tail(far) * distances.tail(far).log()).sum()) +
      ((weights.sum() - aside) * std::log1p(-share));
  if (core.score + charge > best.score) best = core;
  return {best.tails, best.factor};
}

}  // namespace planted

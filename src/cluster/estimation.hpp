#pragma once

#include "cluster/mixture.hpp"
#include "cluster/sample.hpp"

// The maximisation step, and the choices of the covariances' family and of the tails.
namespace planted {

/// In points. It lets the background claim a far point that the sample did not foretell.
inline constexpr double least_background = 0.02;

/// For each point, and each factor of e in the number of parts if that is to be found.
inline constexpr double count_charge = 0.07;

/// The points that a mixture's parts and its background hold.
struct Tallies {
  std::vector<Tally> parts;
  double background = 0;
};

/// A part for each label that one of the rows has; -1 is the background. The labels are renumbered
/// to match.
Tallies tallies_of(const Sample& sample, std::span<const Index> rows, std::vector<int>& labels,
                   bool dense);

/// What is taken from a mixture's log-likelihood, so that unlike mixtures can be compared.
double price_of(const Mixture& mixture, const Sample& sample, bool finds_k);

/// The tallies are dense if the family is.
Mixture estimate(const Tallies& tallies, Covariance family, Tails tails, const Sample& sample);

/// The log-likelihood that the tallies expect of the covariances, up to a constant.
double expected_fit(const Mixture& mixture, const Tallies& tallies, const Sample& sample);

/// Whether there are enough points for each part to have a whole covariance matrix.
bool allows_own_forms(const Tallies& tallies, const Sample& sample);

/// The family with the best information criterion for these tallies.
Mixture estimate_best(const Tallies& tallies, Tails tails, const Sample& sample, bool finds_k);

/// The tails that best fit the points' distances from their parts, and the factor by which the
/// covariances change with them.
std::pair<Tails, double> estimate_tails(const Matrix& findings, const Sample& sample, Index parts);

}  // namespace planted

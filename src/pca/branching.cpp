#include "pca/branching.hpp"

#include <algorithm>
#include <bit>

#include "pca/entry_caps.hpp"

namespace planted {
namespace {

constexpr Index word_bits = 64;

std::vector<Index> united(Variables first, Variables second) {
  std::vector<Index> both(first.size() + second.size());
  std::ranges::merge(first, second, both.begin());
  return both;
}

/// Each peak in turn is fixed in a child, and then left out of the later ones.
std::vector<SupportNode> split_at_peaks(const SupportNode& node, ReducedMatrix& matrix, Index side,
                                        double threshold, WorkMeter& meter) {
  // What remains after so many waits, since those may well raise the threshold.
  constexpr Index most_children = 64;
  const auto only_threshold = node.fixed().empty() ? std::nullopt : std::optional(threshold);
  std::vector<SupportNode> children;
  EntryCaps caps(matrix, side, node.first_caps(matrix.candidates(), threshold), meter);
  for (caps.tighten(); !caps.peaks().empty(); caps.tighten()) {
    const auto inherited = std::make_shared<const InheritedCaps>(
        InheritedCaps{only_threshold, matrix.candidates(), caps.caps()});
    if (std::ssize(children) >= most_children) {
      children.emplace_back(node.fixed(), caps.remaining(), inherited);
      break;
    }
    for (Index left = std::min(most_children, 1 + (std::ssize(caps.peaks()) / 8)); left > 0;
         --left) {
      const Index variable = matrix.candidates()[caps.peaks().front()];
      const double stretch = caps.stretch_without_peak();
      children.emplace_back(united(node.fixed(), {&variable, 1}), caps.split_off_peak(), inherited,
                            stretch);
    }
  }
  return children;
}

}  // namespace

SupportNode::SupportNode(std::vector<Index> fixed, Variables candidates,
                         std::shared_ptr<const InheritedCaps> inherited, double stretch)
    : fixed_(std::move(fixed)),
      candidate_bits_(candidates.empty() ? 0 : 1 + (candidates.back() / word_bits)),
      inherited_(std::move(inherited)),
      stretch_(stretch) {
  for (const Index variable : candidates)
    candidate_bits_[variable / word_bits] |= std::uint64_t{1} << (variable % word_bits);
}

std::vector<Index> SupportNode::candidates() const {
  std::vector<Index> variables;
  for (Index word = 0; word < std::ssize(candidate_bits_); ++word) {
    for (std::uint64_t bits = candidate_bits_[word]; bits != 0; bits &= bits - 1)
      variables.push_back((word * word_bits) + std::countr_zero(bits));
  }
  return variables;
}

Vector SupportNode::first_caps(Variables variables, double threshold) const {
  Vector caps = Vector::Ones(std::ssize(variables));
  if (!inherited_ || inherited_->threshold.value_or(threshold) != threshold) return caps;
  for (Index place = 0, source = 0; place < caps.size(); ++place) {
    while (inherited_->variables[source] != variables[place]) ++source;
    caps[place] = std::min(1.0, stretch_ * inherited_->caps[source]);
  }
  return caps;
}

Branches branch(const CovarianceMatrix& covariance, Index k, const SupportNode& node,
                double threshold, WorkMeter& meter) {
  constexpr Index overhead = 4096;
  meter.spend(overhead);
  const Index side = k - std::ssize(node.fixed());
  ReducedMatrix matrix(covariance, node.fixed(), node.candidates(), threshold, meter);
  if (matrix.excess()) return {.excess = united(node.fixed(), *matrix.excess())};
  if (side == 1) return {};
  matrix.drop_by_trace(side);
  // Only this test sees signs cancel, which matters most where few candidates are left out.
  if (matrix.size() <= 2 * side && matrix.is_below_as_a_whole()) return {};
  if (matrix.size() <= side) return {.excess = united(node.fixed(), matrix.candidates())};
  return {.children = split_at_peaks(node, matrix, side, threshold, meter)};
}

}  // namespace planted

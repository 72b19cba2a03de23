#pragma once

#include <optional>

#include "cluster/columns.hpp"
#include "cluster/search.hpp"
#include "core/rows.hpp"
#include "planted/cluster.hpp"

namespace planted {

/// Fits a model to a table through samples of its rows, so that the time does not grow with it.
class Modeller {
 public:
  /// The options and the monitor outlive this. Throws InputError.
  Modeller(const Rows& table, const ClusterOptions& options, Monitor& monitor);

  void search();
  /// A cluster may be too rare to be in the sample, and its rows are then labelled outliers. If k
  /// is given and the sample holds fewer clusters, searches again with them. False if it does not.
  bool search_among_outliers(std::span<const int> labels);
  /// Replaces the model by one fitted to the labels that a sum-of-squares method gives the sample.
  /// Returns the program, and its rows' labels.
  std::pair<SosProgramReport, std::vector<int>> round_pseudoexpectation();

  [[nodiscard]] MixtureModel model() const;

 private:
  /// Takes the rows as the sample. Copies, and rows with no cell at all, are left out.
  void load(const Draw& draw);
  void redraw();
  [[nodiscard]] Clustering search_sample(const std::optional<Mixture>& known) const;
  /// The values of coarse columns are spread evenly over their rounding.
  [[nodiscard]] Sample sample() const;
  [[nodiscard]] bool fills_every_cluster(const Mixture& mixture) const;
  [[nodiscard]] RandomKey next_key() { return {options_.seed, Purpose::sample, keys_++}; }
  [[nodiscard]] Index search_size() const;

  Rows table_;  ///< With only the model's columns.
  Index width_;
  const ClusterOptions& options_;
  Monitor& monitor_;
  ModelColumns columns_;
  std::uint32_t keys_ = 0;
  Draw draw_;
  Matrix points_;
  Matrix filled_;
  bool has_gaps_ = false;
  bool undoes_rounding_ = false;
  std::optional<Mixture> mixture_;
};

}  // namespace planted

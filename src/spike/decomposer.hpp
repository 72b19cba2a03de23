#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/evidence.hpp"
#include "spike/refit.hpp"
#include "spike/workspace.hpp"

namespace planted {

/// A spike that a search proposes, and what its test made of it.
struct Finding {
  Component component;
  Evidence evidence;
  bool tamed = false;  ///< Only a search that drew the outliers in found it.
};

/// An array, the components accepted so far, and the noise in what they leave.
class Decomposer {
 public:
  /// The settings are settled, and the models are those that the data may choose from. Throws
  /// InputError.
  Decomposer(const TensorView& data, const RecoverOptions& settings,
             std::vector<SpikeProblem> models, Monitor& monitor);

  /// Those that a further spike may have. One general spike makes them all general.
  [[nodiscard]] std::span<const SpikeProblem> models() const {
    const bool general = !spikes().empty() && spikes()[0].modes.size() > 1;
    return std::span(models_).last(general ? 1 : models_.size());
  }
  [[nodiscard]] const SpikeProblem& model_of(const Spike& spike) const;
  [[nodiscard]] const NoiseJudge& judge() const { return judge_; }
  [[nodiscard]] const NoiseModel& noise() const { return state_.noise; }
  [[nodiscard]] const std::vector<Spike>& spikes() const { return state_.fit.spikes; }
  /// The data less the spikes, with NaN where it is missing.
  [[nodiscard]] Residual left() const { return Residual(data_, spikes()); }
  [[nodiscard]] Workspace workspace(bool tamed) const;
  [[nodiscard]] double known_share() const;
  [[nodiscard]] double contraction_variance() const { return freedom_.variance_factor; }
  /// Structure, and not noise, makes up much of the array. It is then fitted as it stands.
  [[nodiscard]] bool structured() const { return structured_; }
  /// The root of the sum of squares of what is left, about its centre.
  [[nodiscard]] double scatter() const;

  /// By the union bound.
  [[nodiscard]] Finding test(const Spike& spike) const;
  /// Adds a component and refits them all.
  void accept(const Finding& finding);
  /// The same, if every component is then significant beside the others.
  bool accept_if_confirmed(const Finding& finding);
  /// Undoes the last `accept`.
  void take_back() { state_ = before_; }
  /// Tests each component again beside the others. Unless their number is given, drops those that
  /// are no longer significant.
  void review();

  void report(RecoverResult& result, bool with_shares) const;

 private:
  struct State {
    Decomposition fit;
    std::vector<Component> components;  ///< As tested; the fit has their present spikes.
    NoiseModel noise;
    bool outliers_matter = false;
    bool noiseless = false;  ///< The array was constant around some component.
    bool tamed = false;      ///< The last refit was.
  };

  [[nodiscard]] bool wants_taming() const;
  /// Beside the others. Afresh, the noise is judged with the component in it, as when it was found.
  [[nodiscard]] Significance retest(std::size_t number, bool afresh = false) const;
  void drop(std::size_t number);
  void drop_redundant();
  void try_other_starts();
  void refit_all(Supports freed, int most_sweeps = 1000);
  /// Refits, and judges the noise again, until the two agree.
  void settle();
  /// Returns whether it moved by more than a standard error.
  bool update_offset();
  [[nodiscard]] Supports supports() const;
  /// The largest strength or offset, to which rounding errors are in proportion.
  [[nodiscard]] double fitted_size() const;
  /// Roughly the largest distance of what is left from its centre.
  [[nodiscard]] double furthest_left() const;
  /// Fitting other components disturbs the noise, so only one that is alone can be proved.
  [[nodiscard]] Significance significance_of(const Evidence& evidence, bool alone) const;

  TensorView data_;
  const RecoverOptions* settings_;
  std::vector<SpikeProblem> models_;
  Monitor* monitor_;
  NoiseJudge judge_;
  Freedom freedom_;
  NoiseModel first_noise_;
  Index missing_ = 0;
  bool structured_ = false;
  bool fits_offset_ = false;
  State state_;
  State before_;
};

}  // namespace planted

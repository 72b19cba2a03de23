#include "core/require.hpp"
#include "sdp/inequality_form.hpp"
#include "sos/prover.hpp"
#include "sos/setting.hpp"

namespace planted {

std::string to_sdpa(const Problem& problem, const SosOptions& options) {
  validate(problem, options);
  Monitor monitor({});
  Setting setting(problem, fitted_frame(problem), options);
  const WorkingModel& model = setting.model;
  Relaxation relaxation(model, setting.symmetry, setting.plan, monitor);
  const auto require_bound = [&](bool finite) {
    require(finite, "there is nothing to export: the relaxation has no finite bound at degree {}",
            setting.plan.degree);
  };
  require_bound(prepare_for_bound(relaxation));
  const NumericForm form(relaxation, monitor);
  require_bound(form.reaches_objective());
  const auto inequalities = inequality_form(form.bound_program());
  require(inequalities.has_value(),
          "there is nothing to export: the equalities contradict one another at degree {}",
          setting.plan.degree);
  const std::string_view meaning =
      model.goal() == Goal::maximize ? "minus the relaxation's value" : "the relaxation's value";
  return sdpa_text(*inequalities, model.objective.empty() ? 0 : model.unit.get_d(),
                   fmt::format("Moment relaxation of degree {}. The minimum is {}.",
                               setting.plan.degree, meaning));
}

}  // namespace planted

#include "sos/direction.hpp"

#include "sos/faces.hpp"
#include "sos/span.hpp"

namespace planted {

std::vector<Rational> provable_direction(const Setting& setting, const Vector& direction,
                                         Monitor& monitor) {
  const std::vector<Polynomial>& entries = setting.model.objective;
  Relaxation relaxation(setting.model, setting.symmetry, setting.plan, monitor);
  std::vector<Polynomial> free = entries;
  free.emplace_back(1);
  drop_forced_zeros(relaxation, 0, free);
  const Span span(relaxation, monitor);

  // For each moment that no form reaches, the entries' coefficients have to cancel.
  std::map<int, ExactRow> conditions;
  for (int entry = 0; entry < std::ssize(entries); ++entry) {
    for (const auto& [moment, coefficient] :
         span.residue(entries[entry]).value_or(ExactRow{{-1 - entry, 1}})) {
      conditions[moment].emplace(entry, coefficient);
    }
  }
  Echelon<mpq_class> echelon(static_cast<int>(entries.size()));
  for (auto& condition : conditions) echelon.add(condition.second);
  std::vector<mpq_class> exact(direction.begin(), direction.end());
  for (const auto& [pivot, others] : echelon.solved()) {
    exact[pivot] = 0;
    for (const auto& [entry, share] : others) exact[pivot] -= share * exact[entry];
  }
  mpq_class squared_length;
  for (const mpq_class& part : exact) squared_length += part * part;
  const mpq_class shortening = 1 / std::max((1 + 1e-12) * std::sqrt(squared_length.get_d()), 1e-9);
  std::vector<Rational> unit;
  unit.reserve(exact.size());
  for (const mpq_class& part : exact) unit.emplace_back(Fraction{part * shortening});
  return unit;
}

}  // namespace planted

#pragma once

#include "planted/certificate.hpp"
#include "sos/relaxation.hpp"

namespace planted {

/// In working variables: target - bound = the squares + the multipliers times the equalities.
struct Identity {
  mpq_class bound;
  std::vector<Squares> squares;        ///< One for each block.
  std::vector<mpq_class> multipliers;  ///< One for each of the relaxation's equalities.
};

/// In the problem's own variables and units. A bound is lowered, by about `slack` at most, to a
/// short decimal; one that is absent makes it a refutation.
SosCertificate certificate_of(const Relaxation& relaxation, Identity identity, bool has_bound,
                              double slack = 0);

}  // namespace planted

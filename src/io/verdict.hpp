#pragma once

#include "io/json.hpp"
#include "planted/certificate.hpp"

namespace planted {

/// The findings are what the certificate states, and appear only if it is accepted.
std::string verdict_document(const Verdict& verdict, const Json& findings, double read_seconds,
                             double solve_seconds);

}  // namespace planted

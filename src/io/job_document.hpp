#pragma once

#include "io/json.hpp"
#include "planted/certificate.hpp"

namespace planted {

struct JobSeconds {
  double read = 0;
  double solve = 0;
  std::optional<std::pair<std::string, double>> further = {};  ///< Under a name of its own.
};

/// The text of a job's document: its format, version and status, the fields, and the seconds.
std::string job_document(std::string_view format, int version, Status status, Json fields,
                         const JobSeconds& seconds);

/// The findings are what the certificate states, and appear only if it is accepted.
std::string verdict_document(const Verdict& verdict, const Json& findings, double read_seconds,
                             double solve_seconds);

}  // namespace planted

#include "io/job_document.hpp"

namespace planted {

std::string job_document(std::string_view format, int version, Status status, Json fields,
                         const JobSeconds& seconds) {
  Json document{{"format", format}, {"version", version}, {"status", name_of(status)}};
  for (const auto& field : fields.items()) document[field.key()] = std::move(field.value());
  document["seconds"] = {{"read", seconds.read}, {"solve", seconds.solve}};
  if (seconds.further) document["seconds"][seconds.further->first] = seconds.further->second;
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string verdict_document(const Verdict& verdict, const Json& findings, double read_seconds,
                             double solve_seconds) {
  Json fields{{"settings", Json::object()}, {"accepted", verdict.accepted}};
  fields.update(verdict.accepted ? findings : Json{{"reason", verdict.reason}});
  return job_document("planted.verify", 1, Status::done, std::move(fields),
                      {read_seconds, solve_seconds});
}

}  // namespace planted

#include "io/verdict.hpp"

#include "planted/documents.hpp"

namespace planted {

std::string verdict_document(const Verdict& verdict, const Json& findings, double read_seconds,
                             double solve_seconds) {
  Json document{{"format", "planted.verify"},
                {"version", 1},
                {"status", name_of(Status::done)},
                {"settings", Json::object()},
                {"accepted", verdict.accepted}};
  document.update(verdict.accepted ? findings : Json{{"reason", verdict.reason}});
  document["seconds"] = {{"read", read_seconds}, {"solve", solve_seconds}};
  return document.dump(2) + '\n';
}

}  // namespace planted

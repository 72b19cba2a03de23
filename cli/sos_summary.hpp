#pragma once

#include <string_view>
#include <vector>

#include "planted/sos_documents.hpp"

// What `sos` and `verify` print for a reader.
namespace planted::cli {

void print_sos(std::string_view file, const SosResult& result,
               const std::vector<Evaluation>& evaluations);
void print_acceptance(const Verdict& verdict, const SosCertificate& certificate);
void print_proof(const SosCertificate& certificate);

}  // namespace planted::cli

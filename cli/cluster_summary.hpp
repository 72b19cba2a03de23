#pragma once

#include <string>

#include "planted/cluster_documents.hpp"

namespace planted::cli {

void print_clustering(const ClusterResult& result, const Naming& naming);
void print_certification(const CertifyResult& result, const Naming& naming);
void print_prediction(const Prediction& prediction);

/// A paragraph that may hold users' names.
void print_wrapped(const std::string& text);

}  // namespace planted::cli

#pragma once

#include "planted/cluster_documents.hpp"

namespace planted::cli {

void print_clustering(const ClusterResult& result, const Naming& naming);
void print_certification(const CertifyResult& result, const Naming& naming);
void print_prediction(const Prediction& prediction);

}  // namespace planted::cli

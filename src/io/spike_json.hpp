#pragma once

#include "io/job_document.hpp"
#include "planted/score.hpp"

// The parts of documents that hold spikes.
namespace planted {

Json score_json(const Score& score);
Json significance_json(const Significance& significance);

/// A planted.truth document.
std::string truth_document(const Truth& truth, Status status, const Json& settings, double seconds,
                           const Json& further_fields = Json::object());

}  // namespace planted

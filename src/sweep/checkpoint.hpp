#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/json.hpp"
#include "spike/conductor.hpp"

// The state of exact searches, as it is saved and as it is sent.
namespace planted {

struct SearchRecord {
  Json identity;  ///< All that decides the maximiser.
  std::vector<Factor> best = {};
  Backlog backlog = {};
};

/// What the identities of one recovery's searches have in common.
Json recovery_identity(const TensorView& tensor, const RecoverOptions& options);
Json search_identity(const Json& recovery, const SearchJob& job);

/// The first thing in which two identities differ, with our value and theirs.
std::optional<std::string> first_difference(const Json& ours, const Json& theirs);

/// Whether the job could offer this to its incumbent.
bool is_candidate(const std::vector<Factor>& signs, const SearchJob& job);

std::vector<SearchRecord> read_checkpoint(const std::filesystem::path& path);
void write_checkpoint(const std::filesystem::path& path, const std::vector<SearchRecord>& searches);

Json signs_json(const std::vector<Factor>& signs);
std::vector<Factor> signs_from(const ReadJson& list);
Json pieces_json(const std::vector<SearchPiece>& pieces);
std::vector<SearchPiece> pieces_from(const ReadJson& list);

}  // namespace planted

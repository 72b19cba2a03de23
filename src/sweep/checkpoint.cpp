#include "sweep/checkpoint.hpp"

#include <algorithm>

#include "planted/files.hpp"
#include "sweep/digest.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

constexpr std::string_view checkpoint_format = "planted.checkpoint";
constexpr int checkpoint_version = 1;

std::string array_digest(const TensorView& tensor) {
  const Index cells = Geometry(tensor.shape, tensor.layout).cells();
  const auto hash = [&](const auto* entries) {
    return digest({reinterpret_cast<const char*>(entries), cells * sizeof(*entries)});
  };
  return fmt::format("{:016x}{}", std::visit(hash, tensor.data),
                     tensor.layout == Layout::c ? 'C' : 'F');
}

SearchRecord record_from(const ReadJson& search) {
  const double covered = search.at("covered");
  require(search.at("identity").is_object() && covered >= 0, "a search is malformed");
  SearchRecord record{
      Json::object(), signs_from(search.at("best")), {pieces_from(search.at("pieces")), covered}};
  for (const auto& [name, value] : search.at("identity").items())
    record.identity[name] = value.get<std::string>();
  return record;
}

}  // namespace

Json recovery_identity(const TensorView& tensor, const RecoverOptions& options) {
  check_shape(tensor.shape);
  return {{"shape", Json(tensor.shape).dump()},
          {"array", array_digest(tensor)},
          {"center", Json(options.center).dump()},
          {"scale", Json(options.scale).dump()},
          {"seed", options.split ? std::to_string(options.seed) : ""}};
}

Json search_identity(const Json& recovery, const SearchJob& job) {
  const SpikeProblem& problem = *job.problem;
  Json free = Json::array();
  for (int factor = 0; factor < problem.factors(); ++factor)
    free.push_back(job.copy.residual->remaining(factor));
  Json identity{{"split", job.copy.split == nullptr ? "no" : "yes"}};
  identity.update(recovery);
  identity["model"] = problem.symmetric() ? "symmetric" : "general";
  identity["t"] = Json(problem.k).dump();
  identity["sign"] = std::to_string(problem.sign);
  identity["sigma"] =
      job.copy.split == nullptr ? "" : fmt::format("{:.9g}", job.copy.split->sigma());
  identity["earlier components"] = fmt::format("{:016x}", digest(free.dump()));
  return identity;
}

std::optional<std::string> first_difference(const Json& ours, const Json& theirs) {
  for (const auto& [name, value] : ours.items()) {
    const std::string other = theirs.value(name, "");
    const std::string own = value.get<std::string>();
    if (other != own) return fmt::format("{} ({} against {})", name, own, other);
  }
  return {};
}

bool is_candidate(const std::vector<Factor>& signs, const SearchJob& job) {
  if (std::ssize(signs) != job.problem->factors()) return false;
  for (int factor = 0; factor < job.problem->factors(); ++factor) {
    const auto& [support, weights] = signs[factor];
    if (std::ssize(support) != job.problem->k[factor] || weights.size() != support.size() ||
        !std::ranges::is_sorted(support) ||
        !std::ranges::includes(job.copy.residual->remaining(factor), support) ||
        !std::ranges::all_of(weights, [](double weight) { return std::abs(weight) == 1; })) {
      return false;
    }
  }
  return true;
}

std::vector<SearchRecord> read_checkpoint(const std::filesystem::path& path) {
  return read_document(path, "a checkpoint", checkpoint_format, checkpoint_version,
                       [](const ReadJson& document) {
                         std::vector<SearchRecord> searches;
                         std::ranges::transform(list_of(document.at("searches")),
                                                std::back_inserter(searches), record_from);
                         return searches;
                       });
}

void write_checkpoint(const std::filesystem::path& path,
                      const std::vector<SearchRecord>& searches) {
  Json list = Json::array();
  for (const SearchRecord& search : searches) {
    list.push_back({{"identity", search.identity},
                    {"best", signs_json(search.best)},
                    {"covered", search.backlog.covered},
                    {"pieces", pieces_json(search.backlog.pieces)}});
  }
  const Json document{
      {"format", checkpoint_format}, {"version", checkpoint_version}, {"searches", list}};
  write_text(path, document.dump() + '\n');
}

Json signs_json(const std::vector<Factor>& signs) {
  Json list = Json::array();
  for (const Factor& factor : signs) {
    list.push_back({{"support", factor.support},
                    {"signs", std::vector<int>(factor.weights.begin(), factor.weights.end())}});
  }
  return list;
}

std::vector<Factor> signs_from(const ReadJson& list) {
  std::vector<Factor> signs;
  for (const ReadJson& factor : list_of(list)) {
    signs.push_back(
        {integers_of<Index>(factor.at("support")), factor.at("signs").get<std::vector<double>>()});
  }
  return signs;
}

/// Each is its path, and then its first branch and the one beyond its last.
Json pieces_json(const std::vector<SearchPiece>& pieces) {
  Json list = Json::array();
  for (const SearchPiece& piece : pieces) {
    Json numbers = piece.path;
    numbers.push_back(piece.begin);
    numbers.push_back(piece.end);
    list.push_back(std::move(numbers));
  }
  return list;
}

std::vector<SearchPiece> pieces_from(const ReadJson& list) {
  std::vector<SearchPiece> pieces;
  for (const ReadJson& entry : list_of(list)) {
    const std::vector<int> numbers = integers_of<int>(entry);
    const auto range = numbers.rbegin();
    require(numbers.size() >= 2 && std::ranges::min(numbers) >= 0 && range[1] < range[0],
            "a piece of a search is malformed");
    pieces.push_back({{numbers.begin(), numbers.end() - 2}, range[1], range[0]});
  }
  return pieces;
}

}  // namespace planted

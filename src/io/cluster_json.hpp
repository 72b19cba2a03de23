#pragma once

#include "io/json.hpp"
#include "planted/cluster_documents.hpp"

// What the clustering documents share.
namespace planted {

inline constexpr int cluster_version = 1;

void add_naming(const Naming& naming, Json& document);
Naming naming_of(const ReadJson& document);

/// The claim's figures, without what only its check needs.
Json figures_json(const ClusterClaim& claim);

template <class Enum>
Enum choice_of(const ReadJson& name) {
  const std::optional<Enum> value = choice_named<Enum>(name.get<std::string>());
  require(value.has_value(), "{} is not one of {}", name.dump(), fmt::join(names(Enum()), ", "));
  return *value;
}

}  // namespace planted

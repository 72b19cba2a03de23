#include <set>

#include "io/cluster_json.hpp"

namespace planted {

Naming naming_for(const DataTable& table, const TableOptions& options) {
  const bool is_whole = options.columns.empty() && options.ignore.empty() && !options.weights;
  return {table.names, is_whole ? std::vector<Index>() : table.positions};
}

TableOptions options_like(const Naming& naming, const std::filesystem::path& path,
                          TableOptions options) {
  if (!options.columns.empty() || !options.ignore.empty()) return options;
  std::set<std::string> distinct(naming.columns.begin(), naming.columns.end());
  distinct.erase("");
  if (naming.columns.empty() || distinct.size() < naming.columns.size()) {
    for (const Index position : naming.positions)
      options.columns.push_back(std::to_string(position));
  } else if (!has_array_extension(path) && options.header != 0) {
    options.columns = naming.columns;
  }
  return options;
}

void add_naming(const Naming& naming, Json& document) {
  document["columns"] = naming.columns;
  document["positions"] = naming.positions;
  document["cluster_names"] = naming.cluster_names;
}

Naming naming_of(const ReadJson& document) {
  return {document.at("columns"), integers_of<Index>(document.at("positions")),
          document.at("cluster_names")};
}

}  // namespace planted

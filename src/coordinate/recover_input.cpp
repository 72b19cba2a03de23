#include "planted/coordinate_files.hpp"

namespace planted {

Shape RecoverInput::shape() const {
  if (const auto* dense = std::get_if<Tensor>(&data)) return dense->view.shape;
  if (const auto* listed = std::get_if<CoordinateTensor>(&data)) return listed->shape;
  return std::get<Hypergraph>(data).shape();
}

std::vector<ModeNames> RecoverInput::names() const {
  if (node_names.empty()) return mode_names;
  return {shape().size(), {.indices = node_names}};
}

RecoverResult recover(const RecoverInput& input, const RecoverOptions& options) {
  if (const auto* listed = std::get_if<CoordinateTensor>(&input.data))
    return recover(*listed, options);
  if (const auto* edges = std::get_if<Hypergraph>(&input.data)) return recover(*edges, options);
  const TensorView& dense = std::get<Tensor>(input.data).view;
  if (options.model == Model::hypergraph) return recover(to_hypergraph(dense), options);
  return recover(dense, options);
}

}  // namespace planted

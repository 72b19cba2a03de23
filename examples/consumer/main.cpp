// Plants a signal in a 60 x 40 x 30 array and recovers it through the installed library.
#include <iostream>
#include <planted/recover.hpp>
#include <planted/score.hpp>
#include <planted/simulate.hpp>

int main() {
  const auto simulated =
      planted::simulate_tensor({.shape = {60, 40, 30}, .k = {6, 5, 4}, .strengths = {20}});

  // For your own entries: planted::TensorView{pointer, {60, 40, 30}}.
  const auto result = planted::recover(simulated.tensor.view);

  if (result.components.empty()) return 1;
  const planted::Component& component = result.components.front();
  std::cout << "strength " << component.strength << ", p = " << component.significance.p_value()
            << '\n';
  for (const planted::Factor& mode : component.modes) {
    for (const planted::Index index : mode.support) std::cout << index << ' ';
    std::cout << '\n';
  }
  return planted::score(result, simulated.truth).exact ? 0 : 1;
}

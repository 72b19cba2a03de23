#pragma once

#include <functional>

#include "spike/exact_search.hpp"

namespace planted {

/// One of brute force's exact searches.
struct SearchJob {
  Copy copy;
  const SpikeProblem* problem;
  Incumbent* incumbent;
  /// Works on the pieces that it can borrow, on every thread, until they run out or it is stopped.
  std::function<void(const Trade&)> work;
};

/// Sees the searches of one recovery through. This one does so alone, and remembers nothing.
class Conductor {
 public:
  Conductor() = default;
  Conductor(const Conductor&) = delete;
  Conductor(Conductor&&) = delete;
  Conductor& operator=(const Conductor&) = delete;
  Conductor& operator=(Conductor&&) = delete;
  virtual ~Conductor() = default;

  /// Leaves the best candidate with the incumbent. True if the search was completed.
  virtual bool conduct(const SearchJob& job);
  /// Whether a search that is stopped can be taken up again. It then gets all the time there is.
  [[nodiscard]] virtual bool resumes() const { return false; }
};

}  // namespace planted

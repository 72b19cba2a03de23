#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "planted/tensor.hpp"

// How an exact search is shared out, among threads and machines alike. A worker borrows a piece of
// the search tree for a short time, and hands back what it has not reached as smaller pieces. The
// pieces that are waiting or on loan are therefore all that is left to do.
namespace planted {

/// The branches [begin, end) of the node that `path` leads to. The default is the whole tree.
struct SearchPiece {
  std::vector<Index> path = {};
  Index begin = 0;
  Index end = 1;
};

struct Lease {
  Index ticket = 0;
  SearchPiece piece = {};
};

struct Receipt {
  Index ticket = 0;
  std::vector<SearchPiece> rest = {};
  double covered = 0;  ///< Candidates that were scored or ruled out.
};

struct Deal {
  std::optional<Lease> lease = {};  ///< None may be free for the moment.
  double seconds = 0;               ///< That a lease lasts.
  double covered = 0;               ///< By everybody.
  bool over = false;
};

/// Hands in a receipt, if any, and perhaps borrows again. Safe on any thread.
using Trade = std::function<Deal(const std::optional<Receipt>& receipt, bool borrows)>;

struct Backlog {
  std::vector<SearchPiece> pieces = {{}};
  double covered = 0;
};

class PiecePool {
 public:
  PiecePool(Backlog backlog, Index workers) : waiting_(std::move(backlog)), workers_(workers) {}

  Deal trade(const std::optional<Receipt>& receipt, bool borrows);
  /// With the pieces on loan.
  [[nodiscard]] Backlog backlog() const;

 private:
  void split_largest();

  mutable std::mutex mutex_;
  Backlog waiting_;
  std::map<Index, SearchPiece> lent_;
  Index workers_;
  Index tickets_ = 0;
  std::optional<std::chrono::steady_clock::time_point> first_loan_;
};

}  // namespace planted

#include "spike/piece_pool.hpp"

#include <algorithm>
#include <limits>

namespace planted {
namespace {

/// Idle workers wait for at most one lease, which is thus a small share of the time so far.
double lease_seconds(double elapsed) { return std::clamp(elapsed / 64, 3e-4, 0.5); }

}  // namespace

Deal PiecePool::trade(const std::optional<Receipt>& receipt, bool borrows) {
  const std::scoped_lock lock(mutex_);
  std::vector<SearchPiece>& pieces = waiting_.pieces;
  if (receipt && lent_.erase(receipt->ticket) > 0) {
    // The deepest are lent first, which keeps the pool small.
    pieces.insert(pieces.end(), receipt->rest.rbegin(), receipt->rest.rend());
    waiting_.covered =
        std::min(waiting_.covered + receipt->covered, std::numeric_limits<double>::max());
  }
  Deal deal{.covered = waiting_.covered, .over = pieces.empty() && lent_.empty()};
  if (!borrows) return deal;
  const auto now = std::chrono::steady_clock::now();
  if (!first_loan_) first_loan_ = now;
  deal.seconds = lease_seconds(std::chrono::duration<double>(now - *first_loan_).count());
  if (pieces.empty()) return deal;
  if (std::ssize(pieces) < workers_) split_largest();
  deal.lease = Lease{tickets_++, std::move(pieces.back())};
  pieces.pop_back();
  lent_.emplace(deal.lease->ticket, deal.lease->piece);
  return deal;
}

void PiecePool::split_largest() {
  const auto depth = [](const SearchPiece& piece) { return piece.path.size(); };
  std::swap(*std::ranges::min_element(waiting_.pieces, {}, depth), waiting_.pieces.back());
  const SearchPiece whole = std::move(waiting_.pieces.back());
  waiting_.pieces.pop_back();
  const Index width = whole.end - whole.begin;
  const Index parts = std::min(width, 4 * workers_);
  for (Index part = parts; part > 0; --part) {
    waiting_.pieces.push_back({whole.path, whole.begin + (width * (part - 1) / parts),
                               whole.begin + (width * part / parts)});
  }
}

Backlog PiecePool::backlog() const {
  const std::scoped_lock lock(mutex_);
  Backlog all = waiting_;
  for (const auto& [ticket, piece] : lent_) all.pieces.push_back(piece);
  return all;
}

}  // namespace planted

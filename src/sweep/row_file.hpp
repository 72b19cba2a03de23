#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>

#include "sweep/grid.hpp"

namespace planted {

/// A sweep's CSV file, locked against other sweeps. Each row is added by one write, and ends in its
/// status, so a row that a crash cut short can be told from a whole one. Throws InputError.
class RowFile {
 public:
  RowFile(std::filesystem::path path, const SweepGrid& grid);
  RowFile(const RowFile&) = delete;
  RowFile(RowFile&&) = delete;
  RowFile& operator=(const RowFile&) = delete;
  RowFile& operator=(RowFile&&) = delete;
  ~RowFile();

  /// The outcomes of the rows that it holds, by their keys. Call it once, before adding any.
  [[nodiscard]] std::unordered_map<std::string, TrialOutcome> read();
  /// Returns the outcome as it was written.
  TrialOutcome add(Index trial, const TrialOutcome& outcome);

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  const SweepGrid* grid_;
  bool is_new_;
  int file_;
  std::string prelude_;       ///< What the next row needs before it: the header, or a line's end.
  std::optional<off_t> cut_;  ///< Where a broken row starts, until the next row replaces it.
};

}  // namespace planted

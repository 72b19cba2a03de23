#include "sweep/row_file.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <cmath>
#include <system_error>

#include "io/cells.hpp"
#include "io/records.hpp"
#include "planted/documents.hpp"

namespace planted {
namespace {

std::vector<std::string> cells_of(const TextRecord& record) {
  std::vector<std::string> cells(record.size());
  for (Index cell = 0; cell < record.size(); ++cell) cells[cell] = record[cell];
  return cells;
}

/// The key is spelt afresh, since a program that saved the file may have written 1.0 or NA.
std::optional<std::pair<std::string, TrialOutcome>> parse_row(const TextRecord& record,
                                                              Index columns, Index outcomes) {
  const Index last = columns - 1;
  if (record.size() != columns ||
      !is_one_of(record[last], {name_of(Status::done), name_of(Status::time_limit)}))
    return {};
  std::vector<std::string> key;
  TrialOutcome outcome;
  if (!is_one_of(record[last], {name_of(Status::done)})) outcome.status = Status::time_limit;
  for (Index cell = 0; cell < last; ++cell) {
    const std::optional<double> number = parse_cell(record[cell], {});
    if (cell < last - outcomes) {
      key.push_back(number ? spelt(*number) : std::string(record[cell]));
    } else if (number) {
      outcome.values.push_back(*number);
    } else {
      return {};
    }
  }
  return std::pair(fmt::to_string(fmt::join(key, ",")), std::move(outcome));
}

}  // namespace

RowFile::RowFile(std::filesystem::path path, const SweepGrid& grid)
    : path_(std::move(path)), grid_(&grid) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path_, ignored);
  is_new_ = !std::filesystem::exists(status);
  require(!std::filesystem::is_other(path_, ignored),
          "cannot keep rows in {}: it is not a regular file", path_.string());
  file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  check(file_ >= 0);
  // Some network file systems have no locks, and fail in another way.
  if (flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(file_);
    reject("another sweep is adding rows to {}", path_.string());
  }
}

RowFile::~RowFile() {
  if (is_new_ && lseek(file_, 0, SEEK_END) == 0) unlink(path_.c_str());
  fsync(file_);
  close(file_);
}

void RowFile::check(bool succeeded) const {
  if (succeeded) return;
  const std::string cause = std::generic_category().message(errno);
  reject("cannot write {}: {}", path_.string(), cause);
}

std::unordered_map<std::string, TrialOutcome> RowFile::read() {
  const std::vector<std::string> columns = grid_->columns();
  const std::string header = fmt::format("{}\n", fmt::join(columns, ","));
  const MappedFile file = lseek(file_, 0, SEEK_END) == 0 ? MappedFile() : map_file(path_);
  std::string_view text = file.bytes;
  if (header.starts_with(text)) {
    cut_ = 0;
    prelude_ = header;
    return {};
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  RecordReader reader(text, ',');
  const TextRecord* record = reader.next();
  require(record != nullptr && cells_of(*record) == columns,
          "{} exists, and its columns are not those of this kind of sweep; name a new file",
          path_.string());
  if (!text.ends_with('\n')) prelude_ = '\n';

  std::unordered_map<std::string, TrialOutcome> rows;
  while ((record = reader.next()) != nullptr) {
    if (auto row =
            parse_row(*record, std::ssize(columns), std::ssize(grid_->experiment().outcomes))) {
      rows.insert(std::move(*row));
      continue;
    }
    require(record->onwards.find_first_of("\r\n") == std::string_view::npos,
            "{}: line {} is not a row of a sweep; mend it or remove it", path_.string(),
            record->line);
    cut_ = static_cast<off_t>(file.bytes.size() - record->onwards.size());
    prelude_.clear();
  }
  naming_file(path_, file, [&](const MappedFile& /*file*/) { reader.require_closed(); });
  return rows;
}

TrialOutcome RowFile::add(Index trial, const TrialOutcome& outcome) {
  std::string row = prelude_ + grid_->key(trial);
  TrialOutcome written{outcome.status};
  for (const double value : outcome.values) {
    const std::string cell = std::isnan(value) ? "" : fmt::format("{:.6g}", value + 0.0);
    row += ',';
    row += cell;
    written.values.push_back(parse_cell(cell, {}).value());
  }
  row += fmt::format(",{}\n", name_of(outcome.status));

  if (cut_) check(ftruncate(file_, *cut_) == 0);
  cut_ = lseek(file_, 0, SEEK_END);
  for (std::string_view left = row; !left.empty();) {
    const ssize_t size = write(file_, left.data(), left.size());
    check(size >= 0);
    left.remove_prefix(size);
  }
  cut_.reset();
  prelude_.clear();
  return written;
}

}  // namespace planted

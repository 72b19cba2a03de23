#include "io/records.hpp"

#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <unordered_map>

#include "io/cells.hpp"

namespace planted {

MappedFile decode_text(MappedFile file, const std::optional<std::string>& encoding) {
  const std::string_view bytes = file.bytes;
  require(!bytes.starts_with("PK\x03\x04") && !bytes.starts_with("\xD0\xCF\x11\xE0"),
          "it is a workbook or an archive; save the table as CSV");
  const std::string_view opening = bytes.substr(0, 8);
  UErrorCode status = U_ZERO_ERROR;
  int mark_size = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(opening.data(), opening.size(), &mark_size, &status);
  const std::string name = marked != nullptr ? marked : encoding.value_or("UTF-8");
  file.bytes.remove_prefix(mark_size);
  if (name == "UTF-8") return file;
  require(bytes.size() < (1U << 29U), "it is too large to convert from {}; save it as UTF-8", name);
  const icu::UnicodeString text(file.bytes.data(), file.bytes.size(), name.c_str());
  require(text.isBogus() == 0, "the encoding {} is not known", name);
  std::string decoded;
  return bytes_in_memory(std::move(text.toUTF8String(decoded)));
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; }))
    return std::string(text);
  std::string valid;
  icu::UnicodeString::fromUTF8(text).toUTF8String(valid);
  return valid;
}

void remark_on_twins(std::span<const std::string> names, std::vector<std::string>& remarks) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (folder == nullptr) throw std::bad_alloc();
  std::unordered_map<std::string, std::string_view> seen;
  for (const std::string& name : names) {
    std::string folded;
    icu::StringByteSink sink(&folded);
    folder->normalizeUTF8(0, name, sink, nullptr, status);
    folded.resize(folded.find_last_not_of(". ") + 1);
    const auto [twin, fresh] = seen.try_emplace(std::move(folded), name);
    if (fresh) continue;
    remarks.push_back(fmt::format("{} and {} are spelled differently, so they are kept apart",
                                  cited(twin->second), cited(name)));
    return;
  }
}

Index TextRecord::filled() const {
  return std::ranges::lower_bound(starts, letters.size()) - starts.begin();
}

RecordReader::RecordReader(std::string_view text, char delimiter, Index first_line)
    : rest_(text), line_(first_line) {
  csv_init(&parser_, CSV_REPALL_NL);
  constexpr char unit_separator = 0x1F;
  csv_set_delim(&parser_, delimiter == ' ' ? unit_separator : delimiter);
  if (delimiter != ' ') return;
  // As terminators, unlike delimiters, a run of blanks ends only one cell.
  csv_set_term_func(&parser_, [](unsigned char letter) {
    return static_cast<int>(letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r');
  });
}

const TextRecord* RecordReader::next(Index last_line) {
  const auto more = [&] { return !rest_.empty() && line_ <= last_line; };
  while (more()) {
    record_.line = line_;
    record_.onwards = rest_;
    record_.letters.clear();
    record_.starts.resize(1);
    complete_ = false;
    while (!complete_ && more()) feed_line();
    // A lone pair of quotes is how a file of one column writes a missing cell.
    const bool lone_quotes = record_.size() == 1 && record_.onwards.starts_with('"');
    if (complete_ && (!record_.letters.empty() || lone_quotes)) return &record_;
  }
  return nullptr;
}

void RecordReader::skip_line(std::size_t length) {
  const std::size_t taken = length + (rest_.substr(length).starts_with("\r\n") ? 2 : 1);
  rest_.remove_prefix(std::min(taken, rest_.size()));
  to_line_feed_ -= std::min(taken, to_line_feed_);
  ++line_;
}

void RecordReader::require_closed() const {
  require(complete_, "line {} opens a quotation that is never closed", record_.line);
}

void RecordReader::feed_line() {
  const auto on_cell = [](void* cell, std::size_t size, void* reader) {
    TextRecord& record = static_cast<RecordReader*>(reader)->record_;
    record.letters.append(static_cast<const char*>(cell), size);
    record.starts.push_back(record.letters.size());
  };
  const auto on_end = [](int letter, void* reader) {
    static_cast<RecordReader*>(reader)->complete_ = letter == '\n';
  };
  // The distance is kept, since a file of bare carriage returns would be searched for each line.
  if (to_line_feed_ == 0) to_line_feed_ = std::min(rest_.find('\n'), rest_.size());
  const std::size_t length = std::min(rest_.substr(0, to_line_feed_).find('\r'), to_line_feed_);
  for (const std::string_view part : {rest_.substr(0, length), std::string_view("\n")}) {
    if (csv_parse(&parser_, part.data(), part.size(), on_cell, on_end, this) != part.size()) {
      throw std::bad_alloc();
    }
  }
  skip_line(length);
}

}  // namespace planted

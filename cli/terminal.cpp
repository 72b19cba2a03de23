#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sstream>
#include <utility>

#include "planted/recover.hpp"

namespace planted::cli {
namespace {

constexpr double seconds_worth_announcing = 60;

/// When the first Ctrl-C came; 0 before that.
std::atomic<std::time_t>& interrupt_time() {
  static constinit std::atomic<std::time_t> when = 0;
  return when;
}

/// Wrappers such as timeout send the signal twice at once, which must not lose the result.
extern "C" void on_interrupt(int /*signal*/) {
  const std::time_t now = std::time(nullptr);
  if (interrupt_time() == 0) interrupt_time() = now;
  if (now - interrupt_time() > 1) std::_Exit(interrupted_status);
}

extern "C" void end_at_once(int /*signal*/) { std::_Exit(interrupted_status); }

/// The bytes of the control character that the text starts with, or 0. Those from U+0080 to U+009F
/// drive a terminal too.
std::size_t control_length(std::string_view text) {
  if (std::iscntrl(static_cast<unsigned char>(text[0])) != 0) return 1;
  return text.substr(0, 2) >= "\xC2\x80" && text.substr(0, 2) <= "\xC2\x9F" ? 2 : 0;
}

template <class Put>
void put_printable(std::string_view text, const Put& put) {
  while (!text.empty()) {
    const std::size_t length = control_length(text);
    put(length > 0 ? '?' : text[0]);
    text.remove_prefix(std::max<std::size_t>(1, length));
  }
}

}  // namespace

void end_on_interrupt() { (void)std::signal(SIGINT, end_at_once); }

Watcher::Watcher(Control& control, bool quiet)
    : control_(&control), draws_(isatty(STDERR_FILENO) != 0) {
  control.on_progress = [this, quiet](const Progress& progress) {
    // Until a job first reports, it has nothing to give and could not be told to stop.
    if (!std::exchange(reported_, true)) (void)std::signal(SIGINT, on_interrupt);
    if (!quiet) show(progress);
    return !interrupted();
  };
}

Watcher::~Watcher() {
  if (!interrupted()) end_on_interrupt();
  control_->on_progress = {};
  clear_line();
}

void Watcher::show(const Progress& progress) {
  const double left = progress.seconds_left.value_or(0);
  if (!announced_ && progress.stage == exact_search_stage && left >= seconds_worth_announcing) {
    announced_ = true;
    clear_line();
    print_notice(fmt::format(
        "at its present pace the exact search will take {}; {} its best so far, which is not exact",
        describe_duration(left),
        left > control_->time_limit && std::isfinite(control_->time_limit)
            ? "the time limit will return"
            : "Ctrl-C or --time-limit returns"));
  }
  if (!draws_ || progress.seconds < seconds_before_progress) return;
  clear_line();
  fmt::print(stderr, "{}", describe_progress(progress));
  drawn_ = true;
}

void Watcher::clear_line() {
  if (drawn_) (void)std::fputs("\r\033[K", stderr);
  drawn_ = false;
}

bool interrupted() { return interrupt_time() != 0; }

void treat_termination_as_interrupt() { (void)std::signal(SIGTERM, on_interrupt); }

void print_notice(std::string_view message) noexcept {
  (void)std::fputs("planted: ", stderr);
  put_printable(message, [](char letter) { (void)std::fputc(letter, stderr); });
  (void)std::fputc('\n', stderr);
}

std::string printable(std::string_view text) {
  std::string safe;
  put_printable(text, [&](char letter) { safe += letter; });
  return safe;
}

void print_wrapped(const std::string& text) {
  constexpr std::size_t line_length = 96;
  std::istringstream words(printable(text));
  std::size_t used = 0;
  for (std::string word; words >> word; used += word.size() + 1) {
    if (used > 0) fmt::print("{}", used + word.size() > line_length ? '\n' : ' ');
    if (used + word.size() > line_length) used = 0;
    fmt::print("{}", word);
  }
  fmt::print("\n");
}

}  // namespace planted::cli

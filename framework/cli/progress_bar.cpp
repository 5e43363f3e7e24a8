#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "brood/store/plain_text.hpp"
#include "cli/command.hpp"

namespace brood::cli {

ProgressBar::ProgressBar() : terminal_(isatty(STDERR_FILENO) != 0), due_(terminal_ ? 0.2 : 1) {}

ProgressBar::~ProgressBar() {
  if (drawn_) tell("\r\033[K");
}

void ProgressBar::show(double fraction, const std::string& text) {
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds < due_) return;
  std::string line = text;
  if (fraction > 0 && fraction < 1)
    line += ", " + duration_text(std::max(1.0, seconds * (1 - fraction) / fraction)) + " left";
  if (!terminal_) {
    due_ = seconds + std::clamp(seconds / 2, 2.0, 300.0);  // A day's log stays short.
    tell(line + '\n');
    return;
  }
  constexpr std::size_t width = 24;
  const auto filled = static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * width);
  line = fmt::format("[{:<{}}] {}", std::string(filled, '#'), width, line);
  // A line that wraps cannot be redrawn.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    line = line.substr(0, size.ws_col - 1);
  tell('\r' + line + "\033[K");
  drawn_ = true;
  due_ = seconds + 0.1;
}

}  // namespace brood::cli

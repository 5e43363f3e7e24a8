#include "brood/store/line_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <utility>

#include "brood/system/files.hpp"

namespace brood {

// With O_NONBLOCK a named pipe does not wait for a writer, and pread() then refuses it.
LineReader::LineReader(std::filesystem::path path, std::uint64_t longest_line, std::uint64_t offset,
                       std::size_t lines)
    : path_(std::move(path)),
      longest_line_(longest_line),
      offset_(offset),
      lines_(lines),
      file_(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (file_.get() < 0) fail_to_read();
}

void LineReader::fail_to_read() const {
  const int cause = errno;
  const std::string message =
      fmt::format("{}: cannot read it: {}", path_.string(),
                  cause == ESPIPE ? "it is not a regular file" : std::strerror(cause));
  if (cause == ESTALE) throw StaleFile(message);
  throw InputError(message);
}

std::string LineReader::place() const { return fmt::format("{}:{}", path_.string(), lines_); }

std::string_view LineReader::next() {
  constexpr std::size_t piece = 1 << 16;
  ++lines_;
  std::size_t end = buffer_.find('\n', start_);
  for (ssize_t count = 1; end == std::string::npos && count > 0;) {
    buffer_.erase(0, std::exchange(start_, 0));
    const std::size_t kept = buffer_.size();
    if (kept > longest_line_)
      throw InputError(fmt::format("{}: this line is longer than {} MB, the limit", place(),
                                   longest_line_ / megabyte));
    buffer_.resize(kept + piece);
    count = pread(file_.get(), buffer_.data() + kept, piece, static_cast<off_t>(offset_));
    if (count < 0) fail_to_read();
    offset_ += count;
    buffer_.resize(kept + count);
    end = buffer_.find('\n', kept);
  }
  const std::size_t start =
      std::exchange(start_, end == std::string::npos ? buffer_.size() : end + 1);
  return std::string_view(buffer_).substr(start, start_ - start);
}

}  // namespace brood

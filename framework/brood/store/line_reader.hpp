#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "brood/core/error.hpp"
#include "brood/system/descriptor.hpp"

namespace brood {

/// On a network file system: another machine replaced the file while it was open. Read it again.
class StaleFile : public InputError {
 public:
  using InputError::InputError;
};

/// Reads the lines of a stored file in bounded memory. Its calls throw InputError or StaleFile.
class LineReader {
 public:
  /// Starts at byte `offset`, with `lines` lines before it.
  LineReader(std::filesystem::path path, std::uint64_t longest_line, std::uint64_t offset = 0,
             std::size_t lines = 0);

  /// The next line with its line end, which the last may lack. It is empty at the end of the file,
  /// and valid until the next call.
  std::string_view next();
  /// "PATH:NUMBER" of that line.
  std::string place() const;

 private:
  [[noreturn]] void fail_to_read() const;

  std::filesystem::path path_;
  std::uint64_t longest_line_;
  std::uint64_t offset_;  ///< Of the buffer's end.
  std::size_t lines_;
  Descriptor file_;
  std::string buffer_;
  std::size_t start_ = 0;  ///< Of the next line in the buffer.
};

/// Calls `read` until it does not throw StaleFile, a few times at most.
template <class Read>
auto retry_if_stale(const Read& read) {
  constexpr int attempts = 10;
  for (int attempt = 1;; ++attempt) try {
      return read();
    } catch (const StaleFile&) {
      if (attempt == attempts) throw;
      usleep(10'000 * attempt);
    }
}

}  // namespace brood

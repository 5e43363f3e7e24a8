#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace brood {

/// A plain or gzipped file, as UTF-8, a piece at a time.
class TextSource {
 public:
  /// `encoding` is any name that iconv knows. Throws InputError.
  TextSource(const std::filesystem::path& path, const std::string& encoding);
  ~TextSource();

  /// Appends the next piece, and returns false if it was the last. At a fault it appends the text
  /// before it and throws an InputError with the cause alone, since the caller counts the lines.
  bool append_to(std::string& text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood

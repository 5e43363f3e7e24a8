#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace brood {

/// Looks over JSON text, piece by piece, before a parser builds anything from it.
class JsonScan {
 public:
  /// Copying and printing a document recurse, so its depth is bounded where it comes in.
  static constexpr int deepest = 64;

  /// Throws an InputError that starts with `place` if the text nests deeper, or is not text.
  void feed(std::string_view piece, const std::string& place);
  /// An upper estimate of the memory that the text so far takes while it is parsed.
  std::size_t parsed_bytes() const { return parsed_bytes_; }

 private:
  int depth_ = 0;
  bool quoted_ = false;
  bool escaped_ = false;
  std::size_t parsed_bytes_ = 0;
};

}  // namespace brood

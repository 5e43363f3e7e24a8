#include "brood/core/json_scan.hpp"

#include <fmt/format.h>

#include "brood/core/error.hpp"

namespace brood {

void JsonScan::feed(std::string_view piece, const std::string& place) {
  if (piece.find('\0') != std::string_view::npos)
    throw InputError(place + ": not JSON, as it has NUL bytes; if it is UTF-16, save it as UTF-8");
  // A value takes 16 bytes, and three times that while its array grows. A string, an array, an
  // object or a key adds an allocation.
  constexpr std::size_t per_value = 48;
  constexpr std::size_t per_allocation = 64;
  parsed_bytes_ += 3 * piece.size();
  for (const char letter : piece) {
    if (quoted_) {
      quoted_ = escaped_ || letter != '"';
      escaped_ = !escaped_ && letter == '\\';
    } else if (letter == ',') {
      parsed_bytes_ += per_value;
    } else if (letter == '"') {
      quoted_ = true;
      parsed_bytes_ += per_allocation;
    } else if (letter == '[' || letter == '{') {
      parsed_bytes_ += per_allocation;
      if (++depth_ > deepest)
        throw InputError(fmt::format("{}: JSON nested more than {} deep", place, deepest));
    } else if ((letter == ']' || letter == '}') && depth_ > 0) {
      --depth_;
    }
  }
}

}  // namespace brood

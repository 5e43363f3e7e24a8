#include "brood/system/json_file.hpp"

#include <fmt/format.h>

#include "brood/core/error.hpp"
#include "brood/core/json_scan.hpp"
#include "brood/system/machine.hpp"

namespace brood {

std::string read_json_text(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const double memory = usable_memory();
  JsonScan scan;
  std::string text;
  read_pieces(path, most_bytes, [&](std::string_view piece) {
    scan.feed(piece, path);
    if (static_cast<double>(scan.parsed_bytes()) > memory)
      throw InputError(fmt::format(
          "{}: it is too large to read in the {:.1f} GB of memory that this process may use",
          path.string(), memory / 1e9));
    text += piece;
  });
  return text;
}

}  // namespace brood

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "brood/system/files.hpp"

namespace brood {

/// For a config, and for one line of a file of records.
inline constexpr std::uint64_t largest_record = 16 * megabyte;
inline constexpr std::uint64_t largest_model = 1024 * megabyte;

/// The text of a JSON file, for parse_json. Stops reading as soon as the file proves too large, too
/// deep, not text, or more than memory can hold once parsed, and throws InputError.
std::string read_json_text(const std::filesystem::path& path, std::uint64_t most_bytes);

}  // namespace brood

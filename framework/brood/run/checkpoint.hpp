#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace brood {

inline constexpr int checkpoint_format = 1;

/// One line of JSON (`format`, `trial`, and a hash of the rest), then an Archive's bytes. Makes the
/// folder. Throws Failure.
void write_checkpoint(const std::filesystem::path& path, const std::string& trial,
                      std::string_view state);
/// Whether something is at `path` that a run would read as its checkpoint. An empty file is not.
bool has_checkpoint(const std::filesystem::path& path);
/// Throws InputError if the file is of another kind, damaged, newer, or of another trial.
std::string read_checkpoint(const std::filesystem::path& path, const std::string& trial);
/// Removes it if it is there, with any half-written copies that a killed process left.
void remove_checkpoint(const std::filesystem::path& path);

}  // namespace brood

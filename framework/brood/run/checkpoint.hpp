#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace brood {

inline constexpr int checkpoint_format = 2;

/// The state of a run between two iterations. docs/formats.md describes the file.
struct Checkpoint {
  int format = checkpoint_format;
  std::string trial{};
  /// Plan::search_id, or empty once the budget has changed what the run did.
  std::string search{};
  bool finished = false;  ///< The run went on to its end, so the file only serves a larger budget.
  double evaluations = 0;
  std::uint64_t iterations = 0;
  double seconds = 0;
  /// Each an Archive's bytes. Format 1 has one section, "all".
  std::map<std::string, std::string> sections{};

  std::size_t bytes() const;
};

/// Makes the folder. Throws Failure.
void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);
/// Whether something is at `path` that a run would read as its checkpoint. An empty file is not.
bool has_checkpoint(const std::filesystem::path& path);
// Both throw InputError if the file is of another kind, damaged or newer.
/// Without the sections.
Checkpoint read_checkpoint_header(const std::filesystem::path& path);
Checkpoint read_checkpoint(const std::filesystem::path& path);
/// Removes it if it is there, with any half-written copies that a killed process left.
void remove_checkpoint(const std::filesystem::path& path);
/// The same, unless it is a finished run's, which is kept for a larger budget.
void release_checkpoint(const std::filesystem::path& path);

}  // namespace brood

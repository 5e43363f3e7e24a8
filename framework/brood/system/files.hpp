#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace brood {

inline constexpr std::uint64_t megabyte = 1 << 20;
inline constexpr std::uint64_t no_size_limit = std::numeric_limits<std::uint64_t>::max();

/// Hands a file's content to `consume`, piece by piece. Throws InputError with the path and the
/// cause. A file of more than `most_bytes` is refused unread, and a pipe as soon as it passes them.
void read_pieces(const std::filesystem::path& path, std::uint64_t most_bytes,
                 const std::function<void(std::string_view)>& consume);
std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes = no_size_limit);
/// The first `bytes` of a file, or fewer if it is shorter or cannot be read.
std::string read_start(const std::filesystem::path& path, std::size_t bytes);

/// Writes under a temporary name, syncs and renames, so that `path` is always whole. A symbolic
/// link is followed, and a file keeps its permissions. Throws Failure with the path and the cause.
void write_file(const std::filesystem::path& path, std::string_view content);
/// Removes the temporary files that killed processes left while they were writing `path`.
void remove_partial_writes(const std::filesystem::path& path);

/// Whether two paths lead to one file, which need not exist yet.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// The kind of file that an output is, and so the only kind that it may replace.
struct FileKind {
  std::string name;  ///< For messages: "a model".
  /// Asked about a regular file that is not empty. An InputError counts as false.
  std::function<bool(const std::filesystem::path&)> matches;
};

/// Call it before the work starts. Throws InputError if `path` cannot be written, is one of
/// `in_use` (the command's inputs and other outputs), or holds anything but a file of this kind.
void check_output(const std::filesystem::path& path, const FileKind& kind,
                  const std::vector<std::filesystem::path>& in_use = {});

/// 16 hexadecimal digits (XXH3) that are the same on every machine and in every release.
std::string hash_bytes(std::string_view bytes);
/// hash_bytes of a file's content, read in pieces.
std::string hash_file(const std::filesystem::path& path);

}  // namespace brood

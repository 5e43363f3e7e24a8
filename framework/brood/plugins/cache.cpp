// For each source's content the cache has a folder. It holds the list of the source's local
// includes, so that a hit never starts the compiler, and a library for each content of those.

#include "brood/plugins/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <random>

#include "brood/core/error.hpp"
#include "brood/plugins/compiler.hpp"
#include "brood/plugins/library.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != '\0') return fs::absolute(cache) / "brood";
  const char* home = std::getenv("HOME");
  if (home == nullptr) throw Failure("set HOME or XDG_CACHE_HOME, for the cache of plugins");
  return fs::absolute(fs::path(home) / ".cache/brood");
}

/// Lets one process compile while the others wait. It only saves work: files arrive by renaming,
/// so the cache stays right on a file system that has no locks.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    descriptor_ = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0)
      throw Failure(fmt::format(
          "{}: cannot write the cache of plugins: {}; set XDG_CACHE_HOME to a folder of yours",
          folder.string(), error ? error.message() : std::strerror(errno)));
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

/// The folder for the source as it is now.
fs::path entry_folder(const fs::path& source) {
  return cache_folder() / hash_bytes(compiler_identity() + hash_file(source));
}

/// Where the library belongs, for the files as they are now.
BuiltPlugin locate(const fs::path& source, const std::vector<std::string>& includes) {
  std::string hashes = hash_file(source);
  for (const std::string& include : includes) {
    const fs::path header = source.parent_path() / include;
    hashes += fs::is_regular_file(header) ? hash_file(header) : "missing";
  }
  const std::string hash = hash_bytes(hashes);
  return {entry_folder(source) / (hash + ".so"), hash};
}

std::optional<BuiltPlugin> find_built(const fs::path& source) {
  std::ifstream list(entry_folder(source) / "includes");
  if (!list) return std::nullopt;
  std::vector<std::string> includes;
  for (std::string line; std::getline(list, line);) includes.push_back(line);
  // A header that was absent last time, and so is not on the list, may be there now.
  const auto asks_for_headers = [&](const fs::path& name) {
    const fs::path file = source.parent_path() / name;
    return fs::is_regular_file(file) &&
           read_file(file).find("__has_include(\"") != std::string::npos;
  };
  if (asks_for_headers(source.filename()) || std::ranges::any_of(includes, asks_for_headers))
    return std::nullopt;
  const BuiltPlugin built = locate(source, includes);
  return is_whole_library(built.library) ? std::optional(built) : std::nullopt;
}

BuiltPlugin compile_into(const fs::path& folder, const fs::path& source) {
  const std::vector<std::string> includes = local_includes(source);
  BuiltPlugin built = locate(source, includes);
  if (!is_whole_library(built.library)) {
    const fs::path temporary = folder / fmt::format("{:08x}.tmp", std::random_device()());
    compile_plugin(source, temporary);
    const std::string bytes = read_file(temporary);
    fs::remove(temporary);
    // If a file was saved meanwhile, the library may not be what its hash says.
    if (built.library.parent_path() != folder || locate(source, includes).hash != built.hash)
      throw Failure(source.string() + ": it changed while it was being compiled; run this again");
    write_file(built.library, bytes);
  }
  write_file(folder / "includes", fmt::format("{}", fmt::join(includes, "\n")));
  return built;
}

}  // namespace

BuiltPlugin build_plugin(const fs::path& source) {
  if (const auto built = find_built(source)) return *built;
  const fs::path folder = entry_folder(source);
  const FolderLock lock(folder);
  if (const auto built = find_built(source)) return *built;
  return compile_into(folder, source);
}

}  // namespace brood

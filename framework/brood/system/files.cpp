#include "brood/system/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>

#include "brood/core/error.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

/// Where a write to `path` lands: at the end of its symbolic links, even if nothing is there yet.
fs::path link_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

/// PATH.1234abcd.tmp
std::string temporary_name(const fs::path& path, std::uint32_t number) {
  return fmt::format("{}.{:08x}.tmp", path.string(), number);
}

bool write_all(std::FILE* file, std::string_view content) {
  return file != nullptr &&
         std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
         std::fflush(file) == 0;
}

bool has_kind(const fs::path& path, const FileKind& kind) {
  try {
    return kind.matches(path);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void read_pieces(const fs::path& path, std::uint64_t most_bytes,
                 const std::function<void(std::string_view)>& consume) {
  const auto check_size = [&](std::uint64_t bytes) {
    if (bytes > most_bytes)
      throw InputError(fmt::format("{}: it is larger than {} MB, the limit for such a file",
                                   path.string(), most_bytes / megabyte));
  };
  std::error_code not_regular;
  if (const std::uint64_t size = fs::file_size(path, not_regular); !not_regular) check_size(size);

  const File file(std::fopen(path.c_str(), "rbe"));
  std::vector<char> piece(1 << 16);
  for (std::uint64_t total = 0; file && std::feof(file.get()) == 0;) {
    const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get());
    if (std::ferror(file.get()) != 0) break;
    check_size(total += count);
    consume({piece.data(), count});
  }
  if (!file || std::ferror(file.get()) != 0)
    throw InputError(fmt::format("{}: cannot read it: {}", path.string(), std::strerror(errno)));
}

std::string read_file(const fs::path& path, std::uint64_t most_bytes) {
  std::error_code not_regular;
  const std::uint64_t size = fs::file_size(path, not_regular);
  std::string content;
  if (!not_regular && size <= most_bytes) content.reserve(size);
  read_pieces(path, most_bytes, [&](std::string_view piece) { content += piece; });
  return content;
}

std::string read_start(const fs::path& path, std::size_t bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string start(bytes, '\0');
  start.resize(file ? std::fread(start.data(), 1, bytes, file.get()) : 0);
  return start;
}

void write_file(const fs::path& path, std::string_view content) {
  const auto failure = [&](int cause) {
    return Failure(fmt::format("{}: cannot write it: {}", path.string(), std::strerror(cause)));
  };
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // Renaming over a device or a pipe, such as /dev/stdout, would replace it.
  if (exists && !S_ISREG(old.st_mode)) {
    const File file(std::fopen(path.c_str(), "wbe"));
    if (!write_all(file.get(), content)) throw failure(errno);
    return;
  }
  const fs::path target = link_target(path);
  const std::string temporary = temporary_name(target, std::random_device()());
  const File file(std::fopen(temporary.c_str(), "wbe"));
  if (file && exists) fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS);
  if (write_all(file.get(), content) && fsync(fileno(file.get())) == 0 &&
      std::rename(temporary.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  std::remove(temporary.c_str());
  throw failure(cause);
}

void remove_partial_writes(const fs::path& path) {
  const fs::path target = fs::absolute(link_target(path));
  const std::string start = target.string() + '.';
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(target.parent_path(), ignored))
    if (file.native().starts_with(start) &&
        file == temporary_name(target, std::strtoul(file.c_str() + start.size(), nullptr, 16)))
      fs::remove(file, ignored);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (a.empty() || b.empty()) return false;
  if (fs::equivalent(a, b, error)) return true;
  const fs::path place = fs::weakly_canonical(fs::absolute(link_target(a)), error);
  return !error && place == fs::weakly_canonical(fs::absolute(link_target(b)), error);
}

void check_output(const fs::path& path, const FileKind& kind, const std::vector<fs::path>& in_use) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(
        fmt::format("{}: cannot write {} there: {}", path.string(), kind.name, cause));
  };
  for (const fs::path& other : in_use)
    if (is_same_file(path, other))
      throw refusal(fmt::format("it would overwrite {}, which is in use", other.string()));

  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error && error != std::errc::no_such_file_or_directory) throw refusal(error.message());
  if (fs::is_directory(status) || !path.has_filename()) throw refusal("it is a folder");
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) throw refusal(std::strerror(errno));
  if (fs::is_other(status)) return;
  if (access(fs::absolute(link_target(path)).parent_path().c_str(), W_OK) != 0)
    throw refusal(errno == ENOENT ? "its folder does not exist" : std::strerror(errno));
  if (fs::exists(status) && fs::file_size(path) > 0 && !has_kind(path, kind))
    throw refusal(fmt::format(
        "it would overwrite a file that is not {}; choose another name, or delete that file",
        kind.name));
}

std::string hash_bytes(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string hash_file(const fs::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  read_pieces(path, no_size_limit, [&](std::string_view piece) {
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
  });
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

}  // namespace brood

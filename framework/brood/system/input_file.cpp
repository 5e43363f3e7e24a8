#include "brood/system/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

int open_in_temporary_folder() {
  std::string name = fs::temp_directory_path() / "brood-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return descriptor;
}

[[noreturn]] void fail_to_copy() {
  throw Failure(fmt::format("cannot write a temporary file (TMPDIR names their folder): {}",
                            std::strerror(errno)));
}

}  // namespace

UnnamedFile::UnnamedFile(Place place)
    : descriptor_(place == Place::memory ? memfd_create("brood", MFD_CLOEXEC)
                                         : open_in_temporary_folder()) {
  if (descriptor_ < 0) fail_to_copy();
}

UnnamedFile::~UnnamedFile() { close(descriptor_); }

void UnnamedFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail_to_copy();
    bytes.remove_prefix(written);
  }
}

fs::path UnnamedFile::path() const {
  return fs::canonical("/proc/self") / "fd" / std::to_string(descriptor_);
}

FileVersion version_of(const fs::path& path) {
  struct stat status {};
  stat(path.c_str(), &status);  // A missing file is all zeros.
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec};
}

InputFile::InputFile(fs::path path) : path_(std::move(path)), version_(version_of(path_)) {
  if (std::error_code reported_by_the_read; fs::is_other(fs::status(path_, reported_by_the_read)))
    throw InputError(path_.string() + ": not a regular file");
  hash_ = hash_file(path_);
}

bool InputFile::unchanged() const {
  try {
    return untouched() || InputFile(path_).hash() == hash_;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace brood

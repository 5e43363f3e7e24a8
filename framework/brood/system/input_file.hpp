#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace brood {

/// A file that has no name, and so is gone with the process however that ends.
class UnnamedFile {
 public:
  enum class Place { memory, temporary_folder };
  /// Throws Failure, as does append().
  explicit UnnamedFile(Place place);
  ~UnnamedFile();
  UnnamedFile(const UnnamedFile&) = delete;
  UnnamedFile& operator=(const UnnamedFile&) = delete;

  void append(std::string_view bytes) const;
  /// Opens it, in any of this user's processes on this machine, while the object lives.
  std::filesystem::path path() const;

 private:
  int descriptor_ = -1;
};

/// Differs after any write to a file, and after the file is replaced or removed.
using FileVersion = std::array<std::int64_t, 4>;
FileVersion version_of(const std::filesystem::path& path);

/// A regular file, and the hash of what it held when it was first seen.
class InputFile {
 public:
  /// Throws InputError.
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const std::string& hash() const { return hash_; }
  /// Whether nothing has written to it since.
  bool untouched() const { return version_of(path_) == version_; }
  /// Whether it still holds the same bytes. It is read again only if it was touched.
  bool unchanged() const;

 private:
  std::filesystem::path path_;
  FileVersion version_;
  std::string hash_;
};

}  // namespace brood

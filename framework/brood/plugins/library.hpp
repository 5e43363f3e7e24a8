#pragma once

#include <filesystem>
#include <string>

namespace brood {

class Registry;
using EntryPoint = void (*)(Registry&);

/// Whether the file is a shared library with none of its end missing.
bool is_whole_library(const std::filesystem::path& path);

/// Opens a plugin's shared library for the life of the process, if its stamp matches this build's.
/// The file must not be written to afterwards. Throws an InputError that does not name the file.
EntryPoint open_library(const std::filesystem::path& path);

struct OpenedCopy {
  EntryPoint entry_point = nullptr;
  std::string hash;               ///< Of its bytes, and of the libraries that it needs.
  std::filesystem::path library;  ///< Where another process on this machine can open it.
};

/// open_library on a private copy, so that the user may rebuild or copy over the file meanwhile.
OpenedCopy open_copy_of_library(const std::filesystem::path& path);

}  // namespace brood

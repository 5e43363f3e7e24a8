#include "brood/plugins/library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cfenv>
#include <cstring>
#include <fstream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "brood/core/error.hpp"
#include "brood/sdk/stamp.hpp"
#include "brood/system/files.hpp"
#include "brood/system/input_file.hpp"
#include "brood/system/loaded_code.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view no_entry_point =
    "not a plugin: it needs BROOD_PLUGIN(registry) { ... }, as `brood new` writes it";

void require_stamp(const std::string& bytes) {
  constexpr std::size_t start_length = std::string_view(BROOD_STAMP_START).size();
  const std::string_view expected = BROOD_STAMP;
  const std::size_t start = bytes.find(expected.substr(0, start_length));
  if (start == std::string::npos) throw InputError(std::string(no_entry_point));
  const std::string_view found = bytes.c_str() + start;
  if (found != expected)
    throw InputError(fmt::format(
        "built against other headers or with other flags; give brood the .cpp file instead, or "
        "rebuild it against this brood\n  the plugin is {:.120}\n  it must be    {}",
        found, expected));
}

void require_whole_library(const fs::path& path) {
  if (!is_whole_library(path))
    throw InputError("not a plugin: give a source (.cpp or .py) or a whole shared library (.so)");
}

/// For a library that looks for others by its own folder ($ORIGIN), and so must be opened there.
EntryPoint open_copy_beside(const fs::path& path, const std::string& bytes) {
  const fs::path folder = fs::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0) return open_library(path);
  const fs::path copy = folder / fmt::format(".brood-{:08x}.so", std::random_device()());
  write_file(copy, bytes);
  const std::unique_ptr<const char, int (*)(const char*)> removed_once_open(copy.c_str(), unlink);
  return open_library(copy);
}

}  // namespace

// dlopen crashes on a file that was cut short. The table of sections is the last thing in it.
bool is_whole_library(const fs::path& path) {
  Elf64_Ehdr header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
         header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize <= fs::file_size(path);
}

EntryPoint open_library(const fs::path& path) {
  require_whole_library(path);
  require_stamp(read_file(path));

  // A library linked with -ffast-math turns denormal numbers off as it loads.
  std::fenv_t arithmetic;
  std::fegetenv(&arithmetic);
  // Never closed, since components may outlive any registry. RTLD_NOW finds a missing symbol here
  // and not in the middle of a run.
  void* handle = dlopen(fs::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  std::fesetenv(&arithmetic);
  if (handle == nullptr)
    throw InputError(fmt::format("cannot load it; rebuild it against this brood: {}", dlerror()));
  void* entry_point = dlsym(handle, "brood_plugin_add");
  if (entry_point == nullptr) throw InputError(std::string(no_entry_point));
  return reinterpret_cast<EntryPoint>(entry_point);
}

OpenedCopy open_copy_of_library(const fs::path& path) {
  // The copies stay for the life of the process, as the libraries do.
  static std::mutex mutex;
  static std::map<std::string, OpenedCopy> opened;
  static std::list<UnnamedFile> copies;
  const std::lock_guard lock(mutex);

  require_whole_library(path);
  const std::string bytes = read_file(path);
  const bool uses_its_folder =
      bytes.find("$ORIGIN") != std::string::npos || bytes.find("${ORIGIN}") != std::string::npos;
  OpenedCopy& copy =
      opened[hash_bytes(bytes) + (uses_its_folder ? fs::canonical(path).string() : "")];
  if (copy.entry_point != nullptr) return copy;

  if (!uses_its_folder) copies.emplace_back(UnnamedFile::Place::memory).append(bytes);
  const fs::path library = uses_its_folder ? fs::absolute(path) : copies.back().path();
  const EntryPoint entry_point =
      uses_its_folder ? open_copy_beside(path, bytes) : open_library(library);
  const std::string needed = hash_dependencies(reinterpret_cast<const void*>(entry_point));
  return copy = {entry_point, hash_bytes(hash_bytes(bytes) + needed), library};
}

}  // namespace brood

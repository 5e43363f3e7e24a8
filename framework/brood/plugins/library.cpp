#include "brood/plugins/library.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <fmt/format.h>

#include <cfenv>
#include <cstring>
#include <fstream>

#include "brood/core/error.hpp"
#include "brood/sdk/stamp.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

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

}  // namespace

// The system's loader crashes on a file that was cut short. The table of sections comes last.
bool is_whole_library(const std::filesystem::path& path) {
  Elf64_Ehdr header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
         header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize <=
             std::filesystem::file_size(path);
}

EntryPoint open_library(const std::filesystem::path& path) {
  if (!is_whole_library(path))
    throw InputError("not a plugin: give a C++ source (.cpp) or a whole shared library (.so)");
  require_stamp(read_file(path));

  // A library linked with -ffast-math turns denormal numbers off as it loads.
  std::fenv_t arithmetic;
  std::fegetenv(&arithmetic);
  // Never closed, since components may outlive any registry. RTLD_NOW finds a missing symbol here
  // and not in the middle of a run.
  void* handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  std::fesetenv(&arithmetic);
  if (handle == nullptr)
    throw InputError(fmt::format("cannot load it; rebuild it against this brood: {}", dlerror()));
  void* entry_point = dlsym(handle, "brood_plugin_add");
  if (entry_point == nullptr) throw InputError(std::string(no_entry_point));
  return reinterpret_cast<EntryPoint>(entry_point);
}

}  // namespace brood

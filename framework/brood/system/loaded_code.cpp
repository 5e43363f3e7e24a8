#include "brood/system/loaded_code.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "brood/system/files.hpp"

namespace brood {
namespace {

using Module = const link_map*;

/// The loaded library of this name, or the program for null.
Module module_named(const char* name) {
  link_map* module = nullptr;
  if (void* handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) {
    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&module));
    dlclose(handle);
  }
  return module;
}

Module module_at(const void* address) {
  Dl_info symbol{};
  void* module = nullptr;
  dladdr1(address, &symbol, &module, RTLD_DL_LINKMAP);
  return module != nullptr ? static_cast<Module>(module) : module_named(nullptr);
}

/// Appends the module and then what it needs (its DT_NEEDED entries), each module once.
void add_with_dependencies(Module module, std::vector<Module>& modules) {
  if (module == nullptr || std::ranges::count(modules, module) > 0) return;
  modules.push_back(module);
  ElfW(Addr) names = 0;
  for (const auto* entry = module->l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
  if (names < module->l_addr) names += module->l_addr;  // Not every loader has relocated it.
  for (const auto* entry = module->l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_NEEDED)
      // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as integers
      add_with_dependencies(module_named(reinterpret_cast<const char*>(names + entry->d_un.d_val)),
                            modules);
}

/// What is loaded stays as it is when its file is replaced, so each file is hashed only once.
std::string hash_module(Module module) {
  static std::mutex mutex;
  static std::map<Module, std::string> hashes;
  const std::lock_guard lock(mutex);
  std::string& hash = hashes[module];
  if (hash.empty()) hash = hash_file(*module->l_name != '\0' ? module->l_name : "/proc/self/exe");
  return hash;
}

}  // namespace

std::string hash_dependencies(const void* address) {
  std::vector<Module> modules;
  add_with_dependencies(module_at(reinterpret_cast<const void*>(&hash_module)), modules);
  const std::size_t of_brood = modules.size();
  add_with_dependencies(module_at(address), modules);
  std::string hashes;
  for (std::size_t i = of_brood + 1; i < modules.size(); ++i) hashes += hash_module(modules[i]);
  return hash_bytes(hashes);
}

std::string hash_loaded_code(const void* address) {
  // A sweep asks for each of its configurations, and finding a module takes a search.
  thread_local std::map<const void*, std::string> known;
  std::string& hash = known[address];
  if (hash.empty()) hash = hash_bytes(hash_module(module_at(address)) + hash_dependencies(address));
  return hash;
}

}  // namespace brood

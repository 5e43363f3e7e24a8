#include "brood/plugins/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <mutex>

#include "brood/core/error.hpp"
#include "brood/plugins/cache.hpp"
#include "brood/plugins/library.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
  const std::string extension = boost::to_lower_copy(path.extension().string());
  return extension == ".cpp" || extension == ".cc" || extension == ".cxx";
}

/// For each plugin's hash, the library that was loaded.
struct LoadedLibraries {
  std::mutex mutex;
  std::map<std::string, fs::path> by_hash;
};

LoadedLibraries& loaded_libraries() {
  static LoadedLibraries libraries;
  return libraries;
}

/// Adds all of the plugin's components or none. Each declares its parameters once here, so that a
/// faulty declaration is reported with the name of its file.
void add_components(Registry& registry, const Origin& origin, const fs::path& library,
                    EntryPoint entry_point) {
  const auto has_content = [&](const auto& entry) { return entry.origin.hash == origin.hash; };
  if (std::ranges::any_of(registry.entries(), has_content)) return;
  Registry added;
  entry_point(added);
  if (added.entries().empty())
    throw InputError("it adds nothing; call registry.add<YourStruct>(name, summary)");
  Registry merged = registry;
  for (Registry::Entry entry : added.entries()) {
    Parameters parameters;
    entry.create()->declare(parameters);
    entry.origin = origin;
    merged.add(std::move(entry));
  }
  registry = std::move(merged);
  const std::lock_guard lock(loaded_libraries().mutex);
  loaded_libraries().by_hash.emplace(origin.hash, library);
}

template <class Work>
void with_path_in_errors(const std::string& path, const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace

void load_plugin(Registry& registry, const fs::path& path) {
  constexpr std::uint64_t largest_source = 256 * megabyte;
  if (fs::is_other(path)) throw InputError(path.string() + ": not a regular file");
  // Reading it here gives a plainer cause than the compiler or dlopen would.
  read_pieces(path, is_source(path) ? largest_source : no_size_limit, [&](std::string_view piece) {
    if (is_source(path) && piece.find('\0') != std::string_view::npos)
      throw InputError(path.string() + ": it has NUL bytes; if it is UTF-16, save it as UTF-8");
  });
  if (is_source(path)) {
    const BuiltPlugin built = build_plugin(path);
    return load_plugin(registry, {path, built.hash}, built.library);
  }
  with_path_in_errors(path, [&] {
    const OpenedCopy copy = open_copy_of_library(path);
    add_components(registry, {path, copy.hash}, copy.library, copy.entry_point);
  });
}

fs::path loaded_library(const Origin& origin) {
  const std::lock_guard lock(loaded_libraries().mutex);
  return loaded_libraries().by_hash.at(origin.hash);
}

void load_plugin(Registry& registry, const Origin& origin, const fs::path& library) {
  with_path_in_errors(origin.path, [&] {
    // A library that finds others by its own folder has no lasting copy, so it is the user's file.
    if (!is_same_file(library, origin.path))
      return add_components(registry, origin, library, open_library(library));
    const OpenedCopy copy = open_copy_of_library(library);
    if (copy.hash != origin.hash) throw InputError("it was changed while in use; start again");
    add_components(registry, origin, library, copy.entry_point);
  });
}

}  // namespace brood

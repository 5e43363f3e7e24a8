#include "brood/plugins/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <mutex>

#include "brood/core/error.hpp"
#include "brood/plugins/cache.hpp"
#include "brood/plugins/library.hpp"
#include "brood/problems/python_host.hpp"
#include "brood/system/files.hpp"
#include "brood/system/input_file.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
  const std::string extension = boost::to_lower_copy(path.extension().string());
  return extension == ".cpp" || extension == ".cc" || extension == ".cxx";
}

bool is_python(const fs::path& path) {
  return boost::to_lower_copy(path.extension().string()) == ".py";
}

/// For each plugin's hash, the library that was loaded.
struct LoadedLibraries {
  std::mutex mutex;
  std::map<std::string, fs::path> by_hash;
  /// A snapshot lasts as long as any registry has its components.
  std::map<std::string, std::weak_ptr<const UnnamedFile>> snapshots;
};

LoadedLibraries& loaded_libraries() {
  static LoadedLibraries libraries;
  return libraries;
}

/// Adds all of the plugin's components or none. Each declares its parameters once here, so that a
/// faulty declaration is reported with the name of its file.
void merge_components(Registry& registry, const Origin& origin,
                      const std::function<void(Registry&)>& entry_point) {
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
}

void add_components(Registry& registry, const Origin& origin, const fs::path& library,
                    EntryPoint entry_point) {
  merge_components(registry, origin, entry_point);
  const std::lock_guard lock(loaded_libraries().mutex);
  loaded_libraries().by_hash.emplace(origin.hash, library);
}

std::shared_ptr<const UnnamedFile> keep_snapshot(const std::string& hash, std::string_view bytes) {
  if (bytes.empty()) return nullptr;
  const std::lock_guard lock(loaded_libraries().mutex);
  if (auto kept = loaded_libraries().snapshots[hash].lock()) return kept;
  auto file = std::make_shared<const UnnamedFile>(UnnamedFile::Place::memory);
  file->append(bytes);
  loaded_libraries().snapshots[hash] = file;
  loaded_libraries().by_hash[hash] = file->path();
  return file;
}

void load_snapshot(Registry& registry, const Origin& origin, std::string_view snapshot) {
  add_python_plugin(registry, origin, snapshot,
                    [&](Registry& added) { python_host("it").add_components(added, snapshot); });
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
  const bool is_text = is_source(path) || is_python(path);
  read_pieces(path, is_text ? largest_source : no_size_limit, [&](std::string_view piece) {
    if (is_text && piece.find('\0') != std::string_view::npos)
      throw InputError(path.string() + ": it has NUL bytes; if it is UTF-16, save it as UTF-8");
  });
  if (is_source(path)) {
    const BuiltPlugin built = build_plugin(path);
    return load_plugin(registry, {path, built.hash}, built.library);
  }
  with_path_in_errors(path, [&] {
    if (is_python(path)) {
      const PythonHost::Snapshot snapshot = python_host("it").read_plugin(path);
      return load_snapshot(registry, {path, snapshot.hash}, snapshot.bytes);
    }
    const OpenedCopy copy = open_copy_of_library(path);
    add_components(registry, {path, copy.hash}, copy.library, copy.entry_point);
  });
}

void add_python_plugin(Registry& registry, const Origin& origin, std::string_view snapshot,
                       const std::function<void(Registry&)>& add) {
  const std::shared_ptr<const UnnamedFile> file = keep_snapshot(origin.hash, snapshot);
  merge_components(registry, origin, [&](Registry& added) {
    Registry own;
    add(own);
    for (Registry::Entry entry : own.entries()) {
      entry.create = [create = entry.create, file] { return create(); };
      added.add(std::move(entry));
    }
  });
}

fs::path loaded_library(const Origin& origin) {
  const std::lock_guard lock(loaded_libraries().mutex);
  return loaded_libraries().by_hash.at(origin.hash);
}

void load_plugin(Registry& registry, const Origin& origin, const fs::path& library) {
  with_path_in_errors(origin.path, [&] {
    if (has_python_host() && !is_whole_library(library) && !is_same_file(library, origin.path))
      return load_snapshot(registry, origin, read_file(library));
    // A library that finds others by its own folder has no lasting copy, so it is the user's file.
    if (!is_same_file(library, origin.path))
      return add_components(registry, origin, library, open_library(library));
    const OpenedCopy copy = open_copy_of_library(library);
    if (copy.hash != origin.hash) throw InputError("it was changed while in use; start again");
    add_components(registry, origin, library, copy.entry_point);
  });
}

}  // namespace brood

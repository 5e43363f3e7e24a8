#include "brood/plugins/loader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "brood/core/error.hpp"
#include "brood/plugins/cache.hpp"
#include "brood/plugins/library.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

bool is_source(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  return extension == ".cpp" || extension == ".cc" || extension == ".cxx";
}

/// Declares each component's parameters once, so that a faulty declaration is blamed on its file.
Registry components_of(const std::filesystem::path& library) {
  Registry added;
  open_library(library)(added);
  if (added.entries().empty())
    throw InputError("it adds nothing; call registry.add<YourStruct>(name, summary)");
  for (const Registry::Entry& entry : added.entries()) {
    Parameters parameters;
    entry.create()->declare(parameters);
  }
  return added;
}

}  // namespace

void load_plugin(Registry& registry, const std::filesystem::path& path) {
  if (std::filesystem::is_other(path)) throw InputError(path.string() + ": not a regular file");
  const BuiltPlugin built =
      is_source(path) ? build_plugin(path) : BuiltPlugin{path, hash_file(path)};
  const auto has_content = [&](const auto& entry) { return entry.origin.hash == built.hash; };
  if (std::ranges::any_of(registry.entries(), has_content)) return;

  try {
    const Registry added = components_of(built.library);
    Registry merged = registry;
    for (Registry::Entry entry : added.entries()) {
      entry.origin = {path.string(), built.hash};
      merged.add(std::move(entry));
    }
    registry = std::move(merged);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace brood

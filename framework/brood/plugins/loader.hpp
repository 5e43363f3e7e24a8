#pragma once

#include <filesystem>

#include "brood/sdk/registry.hpp"

namespace brood {

/// Adds the components of a plugin: a C++ source, which is compiled unless the cache has it, a
/// shared library or, within the Python package, a .py file. Their origin is `path` as given and a
/// hash of the content, which covers a source's own headers or modules and a library's own
/// dependencies. Content that the registry already has is skipped. Throws InputError, and then
/// leaves the registry as it was.
void load_plugin(Registry& registry, const std::filesystem::path& path);

/// For the Python package: adds the components that `add` gives, as a plugin. Workers load them
/// from `snapshot`. If the origin has no path they never leave this process, and need none.
void add_python_plugin(Registry& registry, const Origin& origin, std::string_view snapshot,
                       const std::function<void(Registry&)>& add);

/// The shared library, or the snapshot of Python code, that this process loaded for a plugin. Edits
/// to the plugin do not change it.
std::filesystem::path loaded_library(const Origin& origin);
/// For a worker process on the same machine: loads that very library, under that origin.
void load_plugin(Registry& registry, const Origin& origin, const std::filesystem::path& library);

}  // namespace brood

#pragma once

#include <filesystem>

#include "brood/sdk/registry.hpp"

namespace brood {

/// Adds the components of a plugin: a C++ source, which is compiled unless the cache has it, or a
/// shared library. Their origin is `path` as given and a hash of the content, which covers a
/// source's own headers and a library's own dependencies. Content that the registry already has is
/// skipped. Throws InputError, and then leaves the registry as it was.
void load_plugin(Registry& registry, const std::filesystem::path& path);

/// The shared library that this process loaded for a plugin. Edits to the plugin do not change it.
std::filesystem::path loaded_library(const Origin& origin);
/// For a worker process on the same machine: loads that very library, under that origin.
void load_plugin(Registry& registry, const Origin& origin, const std::filesystem::path& library);

}  // namespace brood

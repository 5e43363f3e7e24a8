#pragma once

#include "brood/sdk/registry.hpp"
#include "cli/command.hpp"

namespace brood::cli {

/// --plugin, which may be repeated.
void add_plugin_option(po::options_description& options);
Arguments plugin_paths(const po::variables_map& given);
/// The built-in components and those of every --plugin.
Registry registry_with_plugins(const po::variables_map& given);

}  // namespace brood::cli

#include "cli/plugin_options.hpp"

#include "brood/plugins/loader.hpp"

namespace brood::cli {

void add_plugin_option(po::options_description& options) {
  options.add_options()("plugin", po::value<Arguments>()->value_name("FILE"),
                        "add the components of a .cpp, .py or .so file; may be repeated");
}

Arguments plugin_paths(const po::variables_map& given) {
  return given.count("plugin") != 0 ? given["plugin"].as<Arguments>() : Arguments();
}

Registry registry_with_plugins(const po::variables_map& given) {
  Registry registry = builtin_registry();
  for (const std::string& path : plugin_paths(given)) load_plugin(registry, path);
  return registry;
}

}  // namespace brood::cli

#include "brood/plugins/listing.hpp"
#include "cli/plugin_guard.hpp"
#include "cli/plugin_options.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood list [KIND [NAME]] [OPTIONS]

Lists components with their parameters, defaults and ranges.
KIND is selection, crossover, mutation, elitism, trainer or problem.

  brood list mutation
  brood list crossover my_blend --plugin my_blend.cpp)";

int list(const Arguments& arguments) {
  po::options_description options("Options");
  options.add_options()("json", "print a JSON array")("markdown", "print a reference page");
  add_plugin_option(options);
  po::variables_map given;
  const Arguments names = parse(arguments, usage, options, given, 0, 2);

  const auto kind = names.empty() ? std::nullopt : std::optional(kind_named(names[0]));
  const PluginGuard guard(plugin_paths(given));
  const Registry registry = registry_with_plugins(given);
  const Json listed =
      listing(names.size() == 2 ? std::vector{registry.find(kind_named(names[0]), names[1])}
                                : sorted_entries(registry, kind));
  if (given.count("json") != 0)
    guard.print(dump_json(listed, 2) + '\n');
  else
    guard.print(given.count("markdown") != 0 ? listing_markdown(listed) : listing_text(listed));
  return 0;
}

const Command command(70, "list", "list operators, trainers and problems", list);

}  // namespace
}  // namespace brood::cli

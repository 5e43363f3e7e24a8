#include "brood/plugins/components_to_check.hpp"

#include <algorithm>
#include <iterator>

#include "brood/core/error.hpp"
#include "brood/plugins/listing.hpp"
#include "brood/plugins/loader.hpp"

namespace brood {
namespace {

using Components = std::vector<std::pair<Kind, Spec>>;

/// "mine.cpp" is a path, and "gaussian:sigma=0.1" is not.
bool is_path(const std::string& word) { return word.find_first_of("./") < word.find('='); }

Components components_in(Registry& registry, const std::filesystem::path& plugin) {
  load_plugin(registry, plugin);
  Registry own;
  load_plugin(own, plugin);
  Components components;
  for (const Registry::Entry& entry : own.entries())
    components.emplace_back(entry.kind, Spec{entry.name, {}});
  return components;
}

}  // namespace

Components components_to_check(Registry& registry, const std::vector<std::string>& words) {
  if (is_path(words.front())) {
    Components components;
    for (const std::string& word : words)
      std::ranges::move(components_in(registry, word), std::back_inserter(components));
    return components;
  }
  const Spec spec = parse_spec(words.back());
  if (words.size() == 2) return {{registry.find(kind_named(words.front()), spec.name).kind, spec}};

  Components components;
  std::vector<std::string> names;
  for (const Registry::Entry& entry : registry.entries()) {
    names.push_back(entry.name);
    if (entry.name == spec.name) components.emplace_back(entry.kind, spec);
  }
  if (components.empty()) throw InputError(unknown_name("component", spec.name, names));
  return components;
}

}  // namespace brood

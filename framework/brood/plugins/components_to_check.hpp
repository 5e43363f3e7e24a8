#pragma once

#include <string>
#include <utility>
#include <vector>

#include "brood/sdk/registry.hpp"

namespace brood {

/// The components that `brood check` is asked about. `words` is a plugin's path, which adds it to
/// the registry; or a kind and a spec; or a spec alone, for every kind that has its name. Throws
/// InputError.
std::vector<std::pair<Kind, Spec>> components_to_check(Registry& registry,
                                                       const std::vector<std::string>& words);

}  // namespace brood

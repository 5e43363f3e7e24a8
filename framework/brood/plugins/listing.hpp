#pragma once

#include <optional>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/sdk/registry.hpp"

namespace brood {

/// Throws an InputError that names the nearest kind.
Kind kind_named(const std::string& name);

/// The registry's entries, or those of one kind, by kind and then by name.
std::vector<Registry::Entry> sorted_entries(const Registry& registry,
                                            std::optional<Kind> kind = std::nullopt);

/// An array with each entry's `kind`, `name`, `summary`, `revision`, `parameters` and, where they
/// apply, `family` and `plugin`. A parameter has `adapts` set if its default follows the problem;
/// `default` is then its value for a small regression.
Json listing(const std::vector<Registry::Entry>& entries);

/// A listing for a terminal.
std::string listing_text(const Json& listing);
/// A listing as the manual's reference page.
std::string listing_markdown(const Json& listing);

}  // namespace brood

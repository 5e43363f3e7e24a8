#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "brood/sdk/registry.hpp"
#include "brood/sweep/experiment/space.hpp"
#include "brood/sweep/experiment/toml.hpp"

namespace brood::sweep {

/// Reads settings as spaces, asking their declarations what a list or a table means. Values are
/// left for the planner to judge, since what is allowed may follow the problem. Throws LineError.
struct SpaceReader {
  const Registry& registry;
  std::filesystem::path folder;  ///< That paths are relative to.
  bool grid = true;              ///< Ranges have steps, and are not continuous.
  bool network = false;          ///< A list of numbers may be written as its layers and width.

  /// The component called `name` with the table's settings. The table may also hold `other_keys`,
  /// which are the caller's business.
  Space component(Kind kind, const Toml& name, const Toml& table,
                  const std::vector<std::string>& other_keys) const;
  /// Those of the table's settings that are declared.
  Space settings(const Toml& table, const Parameters& declared) const;
  Space setting(const Toml& value, const Parameter& parameter) const;
};

std::vector<std::string> names_of(const Parameters& parameters);

}  // namespace brood::sweep

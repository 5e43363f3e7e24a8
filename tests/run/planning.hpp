#pragma once

#include "brood/run/run.hpp"

namespace brood::testing {

/// A record without what the machine decides.
inline Json timeless(Json record) {
  for (const char* key : {"seconds", "cpu_seconds", "environment"}) record.erase(key);
  record["curve"].erase("cpu_seconds");
  return record;
}

inline std::vector<std::string> names_in(const Registry& registry, Kind kind) {
  std::vector<std::string> names;
  for (const Registry::Entry& entry : registry.entries())
    if (entry.kind == kind) names.push_back(entry.name);
  return names;
}

}  // namespace brood::testing

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "brood/sdk/registry.hpp"

namespace brood {

struct Finding {
  enum class Verdict { kept, broken, measured };

  Verdict verdict;
  std::string rule;
  std::string detail;  ///< What went wrong, or a remark. May be empty.
};

/// Runs the contract on one component in short real runs, and reports each finding as it is made.
/// Returns whether every rule is kept. Each run of a plugin has a worker process (see
/// SweepOptions::worker_command), so its crash or endless loop is only a finding. A struct that is
/// compiled into this program runs on the calling thread. Throws InputError if the spec is wrong.
bool check_component(const Registry& registry, Kind kind, const Spec& spec,
                     const std::function<void(const Finding&)>& report,
                     const std::vector<std::string>& worker_command = {});

}  // namespace brood

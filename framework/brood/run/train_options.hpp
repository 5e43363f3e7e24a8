#pragma once

// The options of `brood train` that say what to run, for the command line and for Python.

#include <cstdint>
#include <string>
#include <vector>

#include "brood/run/run.hpp"
#include "brood/run/saved_run.hpp"

namespace brood {

/// An option that sets one key in one section of the request.
struct RequestOption {
  std::string section;
  std::string key;
  std::string value_name;  ///< Empty for a switch.
  std::string help;
  bool is_list = false;
};

const std::vector<RequestOption>& request_options();
/// Their keys, and `problem`, `trainer`, `preset`, `seed`, `config` and `allow_changes`.
std::vector<std::string> train_option_keys();

/// What some options come to.
struct TrainCall {
  /// `options` has any of train_option_keys(). `has_plugins` says whether the user has asked for
  /// any, as they must for a config that names some. Throws InputError.
  TrainCall(const Json& options, bool has_plugins);

  std::string config;  ///< The path of the saved run, if there is one.
  SavedRun saved;
  Json request;  ///< For Planner::plan.
  std::uint64_t seed = 1;

  Plan plan(const Registry& registry) const;
  /// The files that an output must not replace.
  std::vector<std::filesystem::path> inputs(const Plan& plan) const;
  /// For people: which algorithms are not those that the saved run had.
  std::vector<std::string> warnings(const Plan& plan) const;
  /// For people, if the run should have repeated the saved one and did not. Otherwise empty.
  std::string difference(const Outcome& outcome) const;
};

/// For `--keep-population`. Throws InputError if the trainer keeps none.
void require_population(const Plan& plan);
/// Throws InputError unless the number is a sensible value of `--threads`.
std::size_t checked_threads(std::int64_t threads);

}  // namespace brood

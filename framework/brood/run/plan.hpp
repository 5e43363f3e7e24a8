#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/run/budget.hpp"
#include "brood/run/identity.hpp"
#include "brood/run/start.hpp"
#include "brood/sdk/registry.hpp"

namespace brood {

/// One configuration on one problem, checked and with every default filled in: all of a trial but
/// its seed.
struct Plan {
  /// The record's `config` without `seed`. Given back to Planner::plan, it gives the same plan.
  Json config;
  /// A hash of the settings, and of the code and the data that they name.
  std::string identity;
  /// The same without the budget's limits.
  std::string search_identity;
  /// The same for the problem alone, without its network.
  std::string problem_identity;
  Json request;                 ///< As it was given.
  std::vector<Origin> plugins;  ///< Those that the plan uses.
  Sources sources;
  /// For people: the revisions that differ from those in the request's `sources`.
  std::vector<std::string> warnings;
  TrainerFamily family = TrainerFamily::other;

  const Registry* registry = nullptr;
  std::shared_ptr<const Problem> problem;
  Facts facts;
  NetworkSettings network;
  Spec trainer;
  TrainerProfile profile;
  Budget budget;
  std::shared_ptr<const Start> start;  ///< Null for a run that starts afresh.

  std::string trial_id(std::uint64_t seed) const;
  /// Runs that share this differ only in how far they go, so one can continue another.
  std::string search_id(std::uint64_t seed) const;
  /// The seed that draws the problem's data.
  std::uint64_t data_seed(std::uint64_t seed) const {
    return start && facts.rows > 0 ? start->split_seed.value_or(seed) : seed;
  }
  /// Roughly what a run takes, from its sizes alone.
  double estimated_bytes() const;
};

/// Turns requests into plans, loading each problem once. Safe to share among threads.
class Planner {
 public:
  /// The registry must outlive the planner and its plans.
  explicit Planner(const Registry& registry) : registry_(registry) {}

  /// A request is a config in which anything but the problem may be left out:
  ///
  ///     {"problem": {"name": "table", "data": "wine.csv"}, "preset": "classic",
  ///      "network": {"hidden": [32, 16]}, "budget": {"evaluations": 1e5},
  ///      "trainer": {"name": "ga", "mutation": {"name": "gaussian", "sigma": 0.1}}}
  ///
  /// A component may also be text ("gaussian:sigma=0.1"). The request wins over its preset. `seed`
  /// and `plugins` are allowed and are the caller's business. If it has `sources`, as a record's
  /// config does, its files and its user code must be unchanged. Throws InputError, whose setting()
  /// is a path into the request, or Unsuited.
  Plan plan(const Json& request);

  InputFiles& files() { return files_; }

 private:
  struct Loaded;
  std::shared_ptr<const Loaded> load(const Spec& problem, const std::string& saved_encoding);
  /// Null if the settings name no saved model.
  std::shared_ptr<const Start> load_start(const Spec& network);

  const Registry& registry_;
  InputFiles files_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Loaded>> problems_;
  std::map<std::string, std::shared_ptr<const Start>> starts_;  ///< By the file's hash.
};

/// `own` on top of `base`. A component of another name replaces the base's, settings and all.
Spec overlay(Spec base, const Spec& own);

/// The `brood train ...` line that gives this plan, quoted for a POSIX shell.
std::string command_line(const Plan& plan);
/// How `train` spells a parameter as an option: `test_data` is `test-data`.
std::string option_name(const std::string& parameter);

}  // namespace brood

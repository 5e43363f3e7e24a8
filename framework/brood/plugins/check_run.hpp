#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "brood/plugins/probe.hpp"
#include "brood/run/plan.hpp"

namespace brood {

/// One measurement of `brood check`, in a form that can be sent to a worker process.
struct CheckRun {
  enum class Goal {
    trace,    ///< Returns all that must be equal in equal runs.
    threads,  ///< Compares one thread with several.
    cost      ///< Returns a remark.
  };

  Kind kind;
  std::string name;  ///< Of the component under check.
  Json request;
  Goal goal = Goal::trace;
  // For a trace.
  Watch::Rule rule = Watch::Rule::none;
  int repeats = 1;  ///< It returns the last one's.
  std::string checkpoint{};
  std::uint64_t stop_after = 0;  ///< An iteration, or 0 to run to the end.

  std::map<std::string, std::string> pipe_copies{};  ///< See InputFiles.
};

inline bool is_operator(Kind kind) { return kind <= Kind::elitism; }

/// The fitness function on which an architecture is checked.
inline constexpr const char* architecture_problem = "check_of_an_architecture";
Registry with_architecture_problem(Registry registry);

/// These make the measurement, on the calling thread or in a new worker process. They throw Failure
/// if the component breaks a rule or throws, or if the worker crashes or hangs.
std::string check_here(const Registry& registry, const CheckRun& run);
std::string check_in_worker(const Registry& registry, const CheckRun& run,
                            const std::vector<std::string>& worker_command);

/// The worker's side of check_in_worker().
Json answer_check(const Registry& registry, const Json& run);

}  // namespace brood

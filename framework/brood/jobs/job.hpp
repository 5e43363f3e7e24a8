#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "brood/core/error.hpp"
#include "brood/core/json.hpp"

namespace brood::jobs {

/// All that another thread, process or machine needs to run a trial.
struct Job {
  std::string trial{};  ///< Empty for a run whose record is not to be stored.
  Json request{};       ///< For Planner::plan.
  std::uint64_t seed = 0;
  Json names = Json::object();  ///< Keys to add to the record.
  std::size_t threads = 1;
  std::string checkpoint{};
  double checkpoint_seconds = 60;
  std::string model{};  ///< If not empty, where to save the model.

  /// Which finished runs leave their last state, for a larger budget to continue from.
  enum class Keep { none, cheap, all };
  std::string states{};  ///< The folder of such states, if any.
  Keep keep = Keep::none;
};

struct JobResult {
  enum class End {
    recorded,     ///< `text` is a record_line(), whether the trial went well or not.
    interrupted,  ///< It was halted, and may have saved a checkpoint.
    lost,         ///< It ran out of memory or was killed from outside, so it has no result.
    failure,      ///< The sweep cannot go on, for the reason in `text`.
    bad_input     ///< Likewise, with an InputError.
  };

  End end = End::interrupted;
  std::string trial{};
  std::string text{};
  /// For people: names the trial and says what became of it, if it crashed, hung or was lost.
  std::string notice{};
  std::uint64_t kept_bytes = 0;  ///< The size of its file in Job::states.
};

void to_json(Json& json, const Job& job);
void from_json(const Json& json, Job& job);
// A result as a message between processes.
std::string encode_result(const JobResult& result);
JobResult decode_result(std::string_view message);

/// The job's trial has this record.
JobResult recorded(const Job& job, Json record);
/// The machine took the job's trial away; `how` continues "the trial ...".
JobResult lost(const Job& job, const std::string& how);
/// The result for the exception that is being handled.
JobResult result_of_exception(const Job& job);
/// Why a sweep stops if one of these files does not hold the bytes that its trial ids cover.
Failure changed_sources(const std::vector<std::string>& paths);
/// "ga population=8 on xor, seed 3: TEXT"
std::string with_name(const Job& job, const std::string& text);

}  // namespace brood::jobs

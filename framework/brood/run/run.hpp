#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "brood/run/plan.hpp"

namespace brood {

inline constexpr int record_format = 1;

struct Progress {
  double evaluations = 0;
  std::uint64_t iterations = 0;
  double fraction = 0;  ///< Of the budget, from 0 to 1.
  /// Of the best model so far: on validation data if there is any, otherwise on training data.
  double loss = 0;
};

/// How to run. None of it changes the result.
struct RunOptions {
  /// With 1, the run stays on the calling thread and never enters TBB.
  std::size_t threads = 1;
  /// If not empty, the run continues from this file if it exists, and saves to it (making its
  /// folder) on a timer and when stopped. The caller removes it once the record is safe.
  std::filesystem::path checkpoint{};
  double checkpoint_seconds = 60;
  /// Polled between iterations.
  const std::atomic<bool>* stop = nullptr;
  /// Called each time the model is examined.
  std::function<void(const Progress&)> observer{};
  /// Told of trouble that the run survives. By default the message goes to standard error.
  std::function<void(const std::string&)> warn{};
  /// If a file that the plan names is edited during the run: warn, and say so in the record,
  /// instead of throwing. The result must then not be stored under the trial's id.
  bool survive_edits = false;
};

struct Outcome {
  bool interrupted = false;  ///< By RunOptions::stop. Then there is nothing else.
  bool resumed = false;
  /// See docs/formats.md. A run that diverges, or whose component throws, has the status "failed".
  Json record;
  // The chosen model, unless the run failed.
  Layout layout;
  std::vector<float> weights;
  std::string encoding;  ///< Dataset::encoding.
};

/// Runs one trial. Throws Failure if a file that the plan names is edited, and InputError if the
/// checkpoint cannot be read or belongs to another trial.
Outcome run(const Plan& plan, std::uint64_t seed, const RunOptions& options = {});

/// The record of a trial that failed before it had any result.
Json failed_record(const Plan& plan, std::uint64_t seed, const std::string& error);

}  // namespace brood

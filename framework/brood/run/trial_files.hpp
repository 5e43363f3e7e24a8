#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "brood/run/run.hpp"

namespace brood {

/// A running trial's dealings with files: its checkpoint, and the inputs that must stay as they
/// were planned. Unless RunOptions::survive_edits is set, each call throws Failure if one has not.
class TrialFiles {
 public:
  TrialFiles(const Plan& plan, std::uint64_t seed, const RunOptions& options);

  /// The checkpoint's state, or empty if there is none. Throws InputError if it is unusable.
  std::string restore();
  /// A checkpoint that cannot be written is a warning, given once, and the trial goes on.
  void save(std::string_view state);
  /// Call it when the record is complete, whether the trial failed or not.
  void finish(Json& record);

 private:
  bool inputs_intact();
  void warn(const std::string& message) const;

  const RunOptions& options_;
  const Plan& plan_;
  std::uint64_t seed_;
  InputWatch watch_;
  const Sources::File* edited_ = nullptr;
  bool warned_of_checkpoint_ = false;
};

}  // namespace brood

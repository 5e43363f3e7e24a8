#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "brood/run/checkpoint.hpp"
#include "brood/run/run.hpp"

namespace brood {

/// A running trial's dealings with files: its checkpoint, and the inputs that must stay as they
/// were planned. Unless RunOptions::survive_edits is set, each call throws Failure if one has not.
class TrialFiles {
 public:
  TrialFiles(const Plan& plan, std::uint64_t seed, const RunOptions& options);

  /// The state to continue from, if there is one. Throws InputError if RunOptions::checkpoint holds
  /// an unfinished run that this one cannot continue.
  std::optional<Checkpoint> restore();
  /// A checkpoint that cannot be written is a warning, given once, and the trial goes on.
  void save(const Checkpoint& state);
  /// Whether the state came from a file of release 0.1 under another name, which save() replaces.
  bool has_superseded() const { return !superseded_.empty(); }
  void save_final(const Checkpoint& state) { write(options_.final_checkpoint, state); }
  /// See RunOptions::final_checkpoint_if_it_pays.
  bool final_state_pays(double seconds, std::size_t bytes) const;
  /// Call it when the record is complete, whether the trial failed or not.
  void finish(Json& record);

 private:
  std::filesystem::path find_checkpoint() const;
  bool fits(const Checkpoint& header) const;
  void write(const std::filesystem::path& path, const Checkpoint& state);
  bool inputs_intact();
  void warn(const std::string& message) const;

  const RunOptions& options_;
  const Plan& plan_;
  std::uint64_t seed_;
  InputWatch watch_;
  const Sources::File* edited_ = nullptr;
  std::filesystem::path superseded_;
  bool warned_of_checkpoint_ = false;
};

}  // namespace brood

#include "brood/run/trial_files.hpp"

#include <cstdio>
#include <utility>

#include "brood/core/error.hpp"
#include "brood/run/checkpoint.hpp"

namespace brood {

TrialFiles::TrialFiles(const Plan& plan, std::uint64_t seed, const RunOptions& options)
    : options_(options), plan_(plan), seed_(seed), watch_(plan.sources) {}

std::string TrialFiles::restore() {
  if (!inputs_intact() || !has_checkpoint(options_.checkpoint)) return {};
  return read_checkpoint(options_.checkpoint, plan_.trial_id(seed_));
}

void TrialFiles::save(std::string_view state) {
  if (!inputs_intact()) return;
  try {
    write_checkpoint(options_.checkpoint, plan_.trial_id(seed_), state);
  } catch (const Failure& error) {
    if (!std::exchange(warned_of_checkpoint_, true))
      warn(std::string(error.what()) + "; the run does not stop for a checkpoint that fails");
  }
}

void TrialFiles::finish(Json& record) {
  if (!inputs_intact()) record["config"]["sources"]["files"][edited_->key] = "edited in the run";
}

bool TrialFiles::inputs_intact() {
  if (edited_ != nullptr) return false;
  edited_ = watch_.changed();
  if (edited_ == nullptr) return true;
  const std::string cause = edited_->content->path().string() + " was changed while in use";
  if (!options_.survive_edits)
    throw Failure(cause + ", so the trials that were running are not kept; start again");
  warn(cause + ", so this run cannot be repeated, and saves no more checkpoints");
  return false;
}

void TrialFiles::warn(const std::string& message) const {
  if (options_.warn)
    options_.warn(message);
  else
    std::fprintf(stderr, "brood: %s\n", message.c_str());
}

}  // namespace brood

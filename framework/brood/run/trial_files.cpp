#include "brood/run/trial_files.hpp"

#include <cstdio>
#include <utility>

#include "brood/core/error.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/format_1/config.hpp"

namespace brood {

TrialFiles::TrialFiles(const Plan& plan, std::uint64_t seed, const RunOptions& options)
    : options_(options), plan_(plan), seed_(seed), watch_(plan.sources) {}

std::optional<Checkpoint> TrialFiles::restore() {
  const std::filesystem::path path = inputs_intact() ? find_checkpoint() : "";
  if (path.empty()) return std::nullopt;
  try {
    Checkpoint state = read_checkpoint(path);
    if (options_.on_resume) options_.on_resume(path);
    if (state.format == 1 && state.trial != plan_.trial_id(seed_)) {
      warn(
          path.string() +
          " is from release 0.1, whose algorithm has changed since. The run carries on from its "
          "population or weights, its best model and its budget, so its config will not repeat it");
      if (path != options_.checkpoint) superseded_ = path;
    }
    return state;
  } catch (const InputError&) {
    if (path == options_.checkpoint) throw;
    return std::nullopt;  // it would only have saved time
  }
}

std::filesystem::path TrialFiles::find_checkpoint() const {
  if (const std::filesystem::path& own = options_.checkpoint; has_checkpoint(own)) {
    const Checkpoint header = read_checkpoint_header(own);
    if (fits(header)) return own;
    if (!header.finished)
      throw InputError(own.string() +
                       (header.search == plan_.search_id(seed_)
                            ? ": this checkpoint is of a run that has gone past this budget"
                            : ": this checkpoint is of a run with other settings, data or code") +
                       "; choose another name, or delete it to start afresh");
  }
  std::filesystem::path furthest;
  double most = -1;
  for (const std::filesystem::path& path : options_.earlier_checkpoints) {
    if (!has_checkpoint(path)) continue;
    try {
      const Checkpoint header = read_checkpoint_header(path);
      if (fits(header) && header.evaluations > most) furthest = path, most = header.evaluations;
    } catch (const InputError&) {  // a file of another kind
    }
  }
  return furthest;
}

bool TrialFiles::fits(const Checkpoint& header) const {
  if (header.trial == plan_.trial_id(seed_)) return true;
  if (header.format == 1) return header.trial == format_1::trial_id(plan_, seed_);
  const Budget& budget = plan_.budget;
  return header.search == plan_.search_id(seed_) &&
         (budget.seconds == 0 || header.seconds <= budget.seconds) &&
         (budget.evaluations == 0 || header.evaluations <= budget.evaluations) &&
         (budget.iterations() == 0 || header.iterations <= budget.iterations());
}

bool TrialFiles::final_state_pays(double seconds, std::size_t bytes) const {
  constexpr double least_seconds = 0.2, bytes_per_second = 100'000;
  return !options_.final_checkpoint_if_it_pays ||
         (seconds >= least_seconds && static_cast<double>(bytes) <= seconds * bytes_per_second);
}

void TrialFiles::save(const Checkpoint& state) {
  write(options_.checkpoint, state);
  if (has_superseded() && has_checkpoint(options_.checkpoint))
    remove_checkpoint(std::exchange(superseded_, {}));
}

void TrialFiles::write(const std::filesystem::path& path, const Checkpoint& state) {
  if (!inputs_intact()) return;
  try {
    write_checkpoint(path, state);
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

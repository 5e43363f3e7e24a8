#include "brood/sweep/sweep_loop.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "brood/run/checkpoint.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

namespace fs = std::filesystem;

fs::path state_folder(const fs::path& out) { return out / "states"; }

double room_for_states(const SweepOptions& options) {
  double room = 256.0 * megabyte;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(state_folder(options.out), error))
    if (const auto bytes = entry.file_size(error); !error) room -= static_cast<double>(bytes);
  return room / static_cast<double>(options.shard.count);
}

}  // namespace

SweepResult SweepLoop::run(jobs::JobQueue& queue) {
  decide();
  keep_abandoned_checkpoints();
  room_for_states_ = room_for_states(options_);
  const auto tick = [&] { report_progress(queue.underway()); };
  for (auto round = next_round(); !round.empty() && !result_.interrupted; round = next_round()) {
    progress_.total = progress_.done + round.size() +
                      scheduler_.study().undecided_trials() / options_.shard.count;
    tick();
    result_.interrupted =
        !jobs::run_jobs(queue, {.count = round.size(),
                                .job = [&](std::size_t i) { return job_for(round[i]); },
                                .finish = [&](const jobs::JobResult& job) { store(job); },
                                .stop = options_.stop,
                                .tick = tick});
  }
  records_.sync();
  // The last shard to write the study must have seen every other's records.
  do {
    decide();
    write_study(options_.out, scheduler_.study());
  } while (sharded() && records_.refresh());
  count_trials();
  clear_leftovers();
  return result_;
}

bool SweepLoop::owns(const PlannedTrial& trial) const {
  return trial.belongs_to(options_.shard) || (confirms_all_ && trial.planned->confirms);
}

bool SweepLoop::settled(const std::string& trial) const {
  const TrialState state = records_.state(trial);
  return state == TrialState::ok ||
         (state == TrialState::failed && (!options_.retry_failed || failed_now_.contains(trial)));
}

void SweepLoop::decide() {
  scheduler_.decide([this](const std::string& trial) { return settled(trial); });
}

std::vector<PlannedTrial> SweepLoop::next_round() {
  if (sharded()) {
    // On a network file system the others see our records only once they are synced. Without that,
    // two shards that finish together could each believe the other unfinished.
    records_.sync();
    records_.refresh();
  }
  decide();
  study_changed_ = true;
  // The other shards may have ended by the time the winners are known, so the shard whose records
  // complete the tuning confirms them all.
  const bool tuning = scheduler_.study().undecided_trials() > 0;
  if (rounds_ == 0) began_while_tuning_ = tuning && !experiment_.sampler.type->adaptive;
  if (rounds_++ == 1) confirms_all_ = began_while_tuning_ && !tuning;

  std::vector<PlannedTrial> round = scheduler_.trials();
  std::erase_if(round, [&](const PlannedTrial& trial) {
    return !owns(trial) || settled(trial.id()) || lost_.contains(trial.id());
  });
  // A worker process is replaced whenever the plugins change.
  std::ranges::stable_sort(round, {},
                           [](const PlannedTrial& trial) { return trial.planned->plugin_set; });
  return round;
}

jobs::Job SweepLoop::job_for(const PlannedTrial& trial) const {
  using Keep = jobs::Job::Keep;
  return {.trial = trial.id(),
          .request = trial.planned->request(),
          .seed = trial.seed(),
          .names = trial.planned->series->names(),
          .checkpoint = checkpoint_path(options_.out, trial.id()),
          .checkpoint_seconds = options_.checkpoint_seconds,
          .states = state_folder(options_.out),
          .keep = options_.keep_states   ? Keep::all
                  : room_for_states_ > 0 ? Keep::cheap
                                         : Keep::none};
}

void SweepLoop::store(const jobs::JobResult& job) {
  if (!job.notice.empty()) result_.notices.push_back(job.notice);
  if (job.end == jobs::JobResult::End::lost) {
    lost_.insert(job.trial);
    return;
  }
  records_.append(job.text);
  room_for_states_ -= static_cast<double>(job.kept_bytes);
  ++progress_.done;
  if (records_.state(job.trial) == TrialState::failed) {
    ++progress_.failed;
    failed_now_.insert(job.trial);
  }
  if (const fs::path checkpoint = checkpoint_path(options_.out, job.trial);
      has_checkpoint(checkpoint)) {
    records_.sync();
    remove_checkpoint(checkpoint);
  }
}

void SweepLoop::report_progress(double underway) {
  // A race has many rounds, and the whole study is written each time.
  if (study_changed_ && std::chrono::steady_clock::now() >= next_write_) {
    write_study(options_.out, scheduler_.study());
    study_changed_ = false;
    next_write_ = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  }
  progress_.fraction =
      (static_cast<double>(progress_.done) + underway) / static_cast<double>(progress_.total);
  if (options_.observer) options_.observer(progress_);
}

/// An unfinished trial gets another id when its budget is raised. As a kept state, its checkpoint
/// serves either budget.
void SweepLoop::keep_abandoned_checkpoints() {
  std::error_code ignored;
  std::map<std::string, fs::path> abandoned;
  for (const fs::path& path : fs::directory_iterator(checkpoint_folder(options_.out), ignored))
    if (path == checkpoint_path(options_.out, path.stem())) abandoned[path.stem()] = path;
  if (abandoned.empty()) return;
  for (const PlannedTrial& trial : scheduler_.trials()) abandoned.erase(trial.id());
  for (const auto& [trial, path] : abandoned) try {
      const std::string search = read_checkpoint_header(path).search;
      if (search.empty() || !std::ranges::all_of(search, ::isxdigit)) continue;
      fs::create_directories(state_folder(options_.out), ignored);
      fs::rename(path, state_path(state_folder(options_.out), search), ignored);
    } catch (const InputError&) {
      continue;  // It is not a checkpoint, so it is not ours to move.
    }
}

/// What killed processes left: checkpoints of trials that have since ended, and half-written files.
void SweepLoop::clear_leftovers() const {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(checkpoint_folder(options_.out), ignored)) {
    const std::string name = entry.path().filename();
    const std::string trial = name.substr(0, name.find('.'));
    if (records_.state(trial) == TrialState::ok || (settled(trial) && !sharded()))
      remove_checkpoint(checkpoint_path(options_.out, trial));
  }
  if (result_.missing > 0) return;
  remove_partial_studies(options_.out);
  for (const auto& entry : fs::directory_iterator(state_folder(options_.out), ignored))
    if (const fs::path written = entry.path().stem().stem(); written.extension() == ".checkpoint")
      remove_partial_writes(state_folder(options_.out) / written);
}

void SweepLoop::count_trials() {
  std::size_t stored = 0;
  result_.missing = scheduler_.study().undecided_trials();
  for (const PlannedTrial& trial : scheduler_.trials()) {
    const TrialState state = records_.state(trial.id());
    result_.missing += state == TrialState::missing ? 1 : 0;
    if (state == TrialState::missing || !owns(trial)) continue;
    ++stored;
    if (state != TrialState::failed) continue;
    ++result_.failed;
    ++result_.errors[records_.read(trial.id()).value("error", "")];
  }
  result_.out = options_.out;
  result_.ran = progress_.done;
  result_.reused = stored - std::min(stored, result_.ran);
  result_.killed = lost_.size();
  result_.skipped = scheduler_.study().info.skipped;
}

}  // namespace brood::sweep

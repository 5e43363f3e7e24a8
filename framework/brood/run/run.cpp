#include "brood/run/run.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "brood/core/error.hpp"
#include "brood/run/trial.hpp"
#include "brood/run/trial_files.hpp"
#include "brood/system/channel.hpp"
#include "brood/system/cpu_clock.hpp"

namespace brood {
namespace {

/// The threads of one run, and their processor time. One thread never enters TBB.
class Threads {
 public:
  explicit Threads(std::size_t count) {
    pthread_getcpuclockid(pthread_self(), &own_clock_);
    if (count == 1) return;
    if (count > static_cast<std::size_t>(tbb::info::default_concurrency()))
      more_than_the_cores_.emplace(tbb::global_control::max_allowed_parallelism, count);
    arena_clock_.emplace(arena_.emplace(static_cast<int>(count)));
  }

  template <class Work>
  auto execute(const Work& work) {
    return arena_ ? arena_->execute(work) : work();
  }
  std::function<double()> cpu_clock() const {
    return [this] { return arena_clock_ ? arena_clock_->seconds() : clock_seconds(own_clock_); };
  }

 private:
  clockid_t own_clock_{};
  std::optional<tbb::global_control> more_than_the_cores_;
  std::optional<tbb::task_arena> arena_;
  std::optional<ArenaCpuClock> arena_clock_;
};

/// Takes a trial to its end, with its checkpoints.
class Driver {
 public:
  Driver(const Plan& plan, std::uint64_t seed, const RunOptions& options, const Threads& threads)
      : plan_(plan),
        seed_(seed),
        options_(options),
        threads_(threads),
        files_(plan, seed, options) {}

  Outcome run() {
    std::optional<Checkpoint> saved = files_.restore();
    const bool resumed = saved.has_value();
    bool alive = attempt([&] {
      trial_.emplace(plan_, seed_, options_, threads_.cpu_clock());
      if (saved) trial_->restore(*std::exchange(saved, {}));
      save_at_ = trial_->seconds() + options_.checkpoint_seconds;
    });
    if (alive && files_.has_superseded()) alive = save();
    for (bool has_state = resumed; alive && !trial_->over(); has_state = true) {
      if (has_state && options_.finish_early != nullptr && *options_.finish_early) break;
      const bool stops = has_state && stop_requested();
      if (has_state && (stops || checkpoint_due_)) alive = save();
      if (alive && stops) return {.interrupted = true, .resumed = resumed};
      alive = alive && attempt([&] { step(has_state); });
    }
    if (alive && !options_.final_checkpoint.empty()) alive = save_final_state();
    if (alive) attempt([&] { outcome_ = trial_->finish(); });
    outcome_.resumed = resumed;
    files_.finish(outcome_.record);
    return std::move(outcome_);
  }

 private:
  /// What the trial throws fails the trial. What its files throw is the caller's, and so is a lack
  /// of memory, which says nothing of the trial.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      records::Record record = trial_ ? trial_->record_of_effort() : blank_record(plan_, seed_);
      record.error = error.what();
      outcome_.record = record;
      outcome_.exception = std::current_exception();
      return false;
    }
  }

  bool stop_requested() const { return options_.stop != nullptr && options_.stop->load(); }

  void step(bool has_state) {
    // A larger budget continues from the last state that this one had not yet cut short.
    if (has_state && !options_.final_checkpoint.empty() && trial_->nears_limit() &&
        files_.final_state_pays(trial_->seconds(), 0))
      before_limit_ = trial_->save();
    trial_->step();
    if (options_.checkpoint.empty()) return;
    // A batch system may kill sooner than a slow iteration ends, so each of those is saved.
    const double now = trial_->seconds();
    const double took = now - std::exchange(last_step_at_, now);
    checkpoint_due_ = now >= save_at_ || took > std::max(0.5, 20 * seconds_to_save_);
  }

  bool save() {
    if (options_.checkpoint.empty()) return true;
    const double started = trial_->seconds();
    Checkpoint state;
    if (!attempt([&] { state = trial_->save(); })) return false;
    files_.save(state);
    last_step_at_ = trial_->seconds();
    seconds_to_save_ = last_step_at_ - started;
    save_at_ = last_step_at_ + options_.checkpoint_seconds;
    return true;
  }

  bool save_final_state() {
    if (!files_.final_state_pays(trial_->seconds(), 0)) return true;
    std::optional<Checkpoint> state;
    if (!attempt([&] { state = trial_->save(); })) return false;
    if (state->search.empty()) state = std::move(before_limit_);
    if (state && files_.final_state_pays(trial_->seconds(), state->bytes())) {
      state->finished = true;
      files_.save_final(*state);
    }
    return true;
  }

  const Plan& plan_;
  std::uint64_t seed_;
  const RunOptions& options_;
  const Threads& threads_;
  TrialFiles files_;
  std::optional<Trial> trial_;
  Outcome outcome_;
  std::optional<Checkpoint> before_limit_;
  bool checkpoint_due_ = false;
  double save_at_ = 0, last_step_at_ = 0, seconds_to_save_ = 0;
};

}  // namespace

Outcome run(const Plan& plan, std::uint64_t seed, const RunOptions& options) {
  Threads threads(options.threads);
  return threads.execute([&] { return Driver(plan, seed, options, threads).run(); });
}

struct Run::State {
  Plan plan;
  RunOptions options;
  Threads threads{options.threads};
  std::optional<Trial> trial{};
};

Run::Run(Plan plan, std::uint64_t seed, RunOptions options)
    : state_(new State{std::move(plan), std::move(options)}) {
  state_->threads.execute([&] {
    state_->trial.emplace(state_->plan, seed, state_->options, state_->threads.cpu_clock());
  });
}

Run::Run(Run&&) noexcept = default;
Run& Run::operator=(Run&&) noexcept = default;
Run::~Run() = default;

bool Run::over() const { return state_->trial->over(); }
Progress Run::progress() const { return state_->trial->progress(); }

void Run::step() {
  state_->threads.execute([&] { state_->trial->step(); });
}

const Matrix& Run::ask() {
  return *state_->threads.execute([&] { return &state_->trial->ask(); });
}

void Run::tell(std::span<const double> losses, std::span<const double> metrics) {
  state_->threads.execute([&] { state_->trial->tell(losses, metrics); });
}

double Run::loss_of(ConstGenes genes) const {
  return state_->threads.execute([&] { return state_->trial->loss_of(genes); });
}

Outcome Run::finish() {
  return state_->threads.execute([&] { return state_->trial->finish(); });
}

bool Run::between_generations() const { return state_->trial->between_iterations(); }

std::string Run::save() {
  Checkpoint state = state_->threads.execute([&] { return state_->trial->save(); });
  Json document{{"format", state.format}, {"iterations", state.iterations}};
  for (const auto& [name, bytes] : state.sections)
    document["sections"][name] = Json::binary({bytes.begin(), bytes.end()});
  return encode_message(document);
}

void Run::restore(std::string_view state) {
  const Json document = decode_message(state);
  require_format(document, checkpoint_format, "the state of a run");
  Checkpoint checkpoint{.format = document.at("format"), .iterations = document.at("iterations")};
  for (const auto& section : document.at("sections").items()) {
    const Json::binary_t& bytes = section.value().get_binary();
    checkpoint.sections[section.key()].assign(bytes.begin(), bytes.end());
  }
  state_->threads.execute([&] { state_->trial->restore(checkpoint); });
}

}  // namespace brood

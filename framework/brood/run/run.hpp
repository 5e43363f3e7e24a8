#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "brood/core/matrix.hpp"
#include "brood/run/plan.hpp"

namespace brood {

/// A run between two iterations. The views are valid until the run goes on.
struct Progress {
  double evaluations = 0;
  std::uint64_t iterations = 0;
  double fraction = 0;  ///< Of the budget, from 0 to 1.
  /// Of the best model so far: on validation data if there is any, otherwise on training data.
  /// NaN until there is one.
  double loss = 0;
  ConstGenes best{};        ///< That model.
  Population population{};  ///< Best first; empty for a trainer that keeps none.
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
  /// Called after every generation or epoch, the first population included.
  std::function<void(const Progress&)> observer{};
  /// Told of trouble that the run survives. By default the message goes to standard error.
  std::function<void(const std::string&)> warn{};
  /// If a file that the plan names is edited during the run: warn, and say so in the record,
  /// instead of throwing. The result must then not be stored under the trial's id.
  bool survive_edits = false;
  bool keep_population = false;  ///< Fill Outcome::population.

  /// If not empty, the finished run leaves a checkpoint here, from which one with a larger budget
  /// continues and gives the bits that it would have given from the start.
  std::filesystem::path final_checkpoint{};
  /// Leave it only if it is small beside the time that it saves: 100 kB for each second.
  bool final_checkpoint_if_it_pays = false;
  /// If `checkpoint` does not exist, the run continues from the furthest of these that fits it.
  /// They need not exist. One of release 0.1 is removed once `checkpoint` holds its state.
  std::vector<std::filesystem::path> earlier_checkpoints{};
  /// Told which checkpoint the run continues from.
  std::function<void(const std::filesystem::path&)> on_resume{};
  /// Polled between iterations. Unlike `stop`, it ends the run with its model and its record, as a
  /// smaller budget would have.
  const std::atomic<bool>* finish_early = nullptr;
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
  // The last population, best first, if RunOptions::keep_population asked for it.
  std::vector<std::vector<float>> population;
  std::vector<double> population_losses;
  std::exception_ptr exception;  ///< What made the run fail.
};

/// Runs one trial. Throws Failure if a file that the plan names is edited, and InputError if the
/// checkpoint cannot be read or belongs to another trial.
Outcome run(const Plan& plan, std::uint64_t seed, const RunOptions& options = {});

/// A trial that the caller takes forward, with the bits that run() gives. Of the options it uses
/// `threads`, `observer` and `keep_population`. What a component throws reaches the caller, and
/// ends the run; a call in the wrong order throws InputError, and changes nothing.
///
///     while (!run.over()) run.step();
///
/// or, to score the candidates yourself:
///
///     while (!run.over()) run.tell(my_losses(run.ask()));
class Run {
 public:
  /// The plan's registry must outlive the run.
  Run(Plan plan, std::uint64_t seed, RunOptions options = {});
  Run(Run&& other) noexcept;
  Run& operator=(Run&& other) noexcept;
  ~Run();

  bool over() const;
  /// One generation or epoch. The first call makes the first population or model.
  void step();

  /// The next candidates, one in each row. A generation may ask several times, and for any number,
  /// even none. Asking again before tell() gives the same ones. Throws Unsuited for a trainer that
  /// has only `step`, as SGD and Adam do.
  const Matrix& ask();
  /// A loss for each candidate, and a row of Facts::metrics for each. They are charged as usual.
  void tell(std::span<const double> losses, std::span<const double> metrics = {});
  /// The problem's own loss on the batch of the last ask(). It is not charged.
  double loss_of(ConstGenes genes) const;

  Progress progress() const;
  /// Ends the run, whether or not it is over, and gives its model and its record.
  Outcome finish();

  /// Whether a generation has ended, and the next has not begun.
  bool between_generations() const;
  /// All of the run's state, between generations.
  std::string save();
  /// In place of the first step() or ask(), for a run of the same plan and seed.
  void restore(std::string_view state);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The record of a trial that failed before it had any result.
Json failed_record(const Plan& plan, std::uint64_t seed, const std::string& error);

}  // namespace brood

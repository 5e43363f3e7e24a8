#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <exception>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/describe.hpp"
#include "brood/run/train_options.hpp"
#include "brood/system/files.hpp"
#include "cli/plugin_guard.hpp"
#include "cli/plugin_options.hpp"
#include "cli/supervisor.hpp"
#include "cli/train_options.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage =
    R"(Usage: brood train (--problem SPEC | --data FILE | --config FILE) [OPTIONS]

Trains one network, or searches a plain vector. A SPEC is a name, or name:key=value,key=value. An interrupted run continues,
bit for bit, when the same command is given again.

  brood train --problem multiplication
  brood train --problem spirals --selection tournament:size=4 --crossover sbx
  brood train --data wine.csv --target quality --trainer adam --out wine.model.json)";

/// Those that runs without --checkpoint have left in this folder.
std::vector<fs::path> unnamed_checkpoints() {
  std::vector<fs::path> paths;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(".", unreadable))
    if (const fs::path name = entry.path().filename();
        name.string().starts_with("brood-") && name.extension() == ".checkpoint")
      paths.push_back(name);
  return paths;
}

/// Says at the start, and not after hours, that an interruption would lose the run.
void announce_checkpoint(const fs::path& checkpoint) {
  if (has_checkpoint(checkpoint)) return;
  try {
    std::error_code reported_by_the_check;
    fs::create_directories(checkpoint.parent_path(), reported_by_the_check);
    check_output(checkpoint, {"a checkpoint", [](const fs::path&) { return true; }});
  } catch (const InputError& error) {
    warn(std::string(error.what()) +
         "; if this run is interrupted it is lost, unless --checkpoint names another place");
  }
}

/// Saves before it prints, and keeps the checkpoint until the result is safe somewhere.
void deliver(const Plan& plan, const Outcome& outcome, const std::string& out, bool as_json,
             const fs::path& checkpoint, const PluginGuard& guard) {
  const bool ok = outcome.record["status"] == "ok";
  std::exception_ptr unsaved;
  try {
    if (ok && !out.empty()) {
      guard.with_output([&] {  // The file may be /dev/stdout.
        save_model(out, outcome.layout, outcome.weights, outcome.encoding, outcome.record,
                   {outcome.population, outcome.population_losses});
      });
      remove_partial_writes(out);
      release_checkpoint(checkpoint);
    }
  } catch (const Failure&) {
    unsaved = std::current_exception();
  }
  const std::string text = as_json ? dump_json(outcome.record) + '\n'
                           : ok    ? describe(plan, outcome)
                                   : "";
  guard.with_output([&] {
    std::fputs(text.c_str(), stdout);
    if (unsaved) std::rethrow_exception(unsaved);
  });
  release_checkpoint(checkpoint);
  if (!ok) throw Failure("the run failed: " + outcome.record["error"].get<std::string>());
}

/// Prints the loss at each tenth of the budget.
std::function<void(const Progress&)> progress_lines(const Plan& plan) {
  return [&plan, shown = -1](const Progress& progress) mutable {
    const int tenth = static_cast<int>(progress.fraction * 10);
    if (std::isnan(progress.loss) || std::exchange(shown, tenth) == tenth) return;
    tell(fmt::format("{:>4.0f}%  {} {:<8} best {} loss {:.6g}\n", 100 * progress.fraction,
                     plan.profile.counts_epochs ? "epoch" : "generation", progress.iterations,
                     plan.facts.has_validation ? "validation" : "training", progress.loss));
  };
}

int train(const Arguments& arguments) {
  std::string out;
  RunOptions how;
  po::options_description options("Run", 100);
  options.add_options()  //
      ("seed", po::value<std::string>()->value_name("N"),
       "decides every random number (default: 1)")  //
      ("config", po::value<std::string>()->value_name("FILE"),
       "repeat the run that a record's config describes")                                      //
      ("allow-changes", "with --config: run although its data or its plugins have changed")    //
      ("out", po::value(&out)->value_name("MODEL"), "save the model, for predict and export")  //
      ("keep-population", po::bool_switch(&how.keep_population),
       "with --out: save the last population too, for --from")  //
      ("json", "print the run's record instead of a summary")   //
      ("checkpoint", po::value<std::string>()->value_name("FILE"),
       "keep the run's state here, also at its end, so that a larger budget continues it (default: "
       "brood-ID.checkpoint, here, until the run ends)")  //
      ("checkpoint-seconds", po::value(&how.checkpoint_seconds)->value_name("S"),
       "time between checkpoints (default: 60)");
  add_stall_option(options);
  add_machine_options(options);
  add_plugin_option(options);
  add_request_options(options);
  po::variables_map given;
  parse(arguments, usage, options, given);
  how.threads = apply_machine_options(given);

  const TrainCall call(given_train_options(given), given.count("plugin") != 0);
  const PluginGuard guard(plugin_paths(given));
  const Registry registry = registry_with_plugins(given);
  const Plan plan = call.plan(registry);

  if (how.keep_population && out.empty()) throw InputError("--keep-population goes with --out");
  if (how.keep_population) require_population(plan);

  how.checkpoint = given.count("checkpoint") != 0
                       ? given["checkpoint"].as<std::string>()
                       : "brood-" + plan.trial_id(call.seed) + ".checkpoint";
  if (given.count("checkpoint") != 0)
    how.final_checkpoint = how.checkpoint;
  else
    how.earlier_checkpoints = unnamed_checkpoints();
  std::vector<fs::path> in_use = call.inputs(plan);
  in_use.push_back(how.checkpoint);
  if (!out.empty()) guard.with_output([&] { check_model_output(out, in_use); });

  Supervisor supervisor;
  tell(describe(plan));
  for (const std::string& warning : call.warnings(plan)) warn(warning);
  if (!how.checkpoint.empty()) announce_checkpoint(how.checkpoint);
  how.observer = progress_lines(plan);
  how.warn = warn;
  how.on_resume = [](const fs::path& from) { tell("continuing from " + from.string() + '\n'); };
  how.survive_edits = true;

  const Outcome outcome = supervisor.run(plan, call.seed, how, stall_seconds(given));
  if (outcome.interrupted) {
    tell(has_checkpoint(how.checkpoint)
             ? "interrupted; the same command continues from " + how.checkpoint.string() + '\n'
             : "interrupted, with no checkpoint to continue from\n");
    return exit_interrupted;
  }
  deliver(plan, outcome, out, given.count("json") != 0, how.checkpoint, guard);
  if (const std::string difference = call.difference(outcome); !difference.empty())
    warn(difference);
  return 0;
}

const Command command(0, "train", "train one network", train);

}  // namespace
}  // namespace brood::cli

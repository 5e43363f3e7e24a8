#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <exception>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/describe.hpp"
#include "brood/system/files.hpp"
#include "cli/plugin_guard.hpp"
#include "cli/plugin_options.hpp"
#include "cli/supervisor.hpp"
#include "cli/train_config.hpp"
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

Plan plan_of(const Registry& registry, const Json& request, const std::string& config) {
  try {
    return Planner(registry).plan(request);
  } catch (const InputError& error) {
    if (config.empty()) throw;
    throw InputError(fmt::format(
        "{}: {}{}", config, error.what(),
        error.setting() == "sources" ? "; to run it all the same, add --allow-changes" : ""));
  }
}

/// Says which algorithms are not those that the saved run had.
void warn_of_revisions(const Plan& plan, const SavedRun& saved) {
  for (const std::string& warning : plan.warnings) warn(warning);
  if (!saved.from_release_0_1) return;
  for (const auto& [title, revision] : plan.sources.revisions)
    if (revision != 1)
      warn(title + " has changed since release 0.1, so a result from then may not repeat");
}

std::uint64_t seed_of(const Json& request) {
  std::size_t seed = 1;
  Parameters parameters;
  parameters.add("seed", seed, {0, 0x1p53}, "");
  if (request.contains("seed"))
    parameters.apply({"", {{"seed", value_of(request["seed"])}}}, "train");
  return seed;
}

std::vector<fs::path> inputs_of(const Plan& plan, const std::string& config) {
  std::vector<fs::path> inputs{config};
  for (const Sources::File& file : plan.sources.files) inputs.push_back(file.content->path());
  return inputs;
}

bool is_model(const fs::path& path) { return !load_model(path).weights.empty(); }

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

/// Removes the state of an unfinished run. A finished run's is kept for a larger budget.
void release_checkpoint(const fs::path& checkpoint) {
  if (has_checkpoint(checkpoint) && read_checkpoint_header(checkpoint).finished)
    return remove_partial_writes(checkpoint);
  remove_checkpoint(checkpoint);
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
  std::string config;
  std::string out;
  RunOptions how;
  po::options_description options("Run", 100);
  options.add_options()  //
      ("seed", po::value<std::string>()->value_name("N"),
       "decides every random number (default: 1)")  //
      ("config", po::value(&config)->value_name("FILE"),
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

  const SavedRun saved = config.empty() ? SavedRun() : read_saved_run(config);
  if (given.count("plugin") == 0) refuse_named_plugins(saved.config, config);
  Json request = saved.config;
  if (given.count("allow-changes") != 0) request.erase("sources");
  apply_request_options(given, request);
  if (given.count("seed") != 0) request["seed"] = given["seed"].as<std::string>();
  const std::uint64_t seed = seed_of(request);
  const PluginGuard guard(plugin_paths(given));
  const Registry registry = registry_with_plugins(given);
  const Plan plan = plan_of(registry, request, config);

  if (how.keep_population && out.empty()) throw InputError("--keep-population goes with --out");
  if (how.keep_population && plan.profile.population == 0)
    throw InputError("--keep-population: " + plan.trainer.name + " keeps no population");

  how.checkpoint = given.count("checkpoint") != 0 ? given["checkpoint"].as<std::string>()
                                                  : "brood-" + plan.trial_id(seed) + ".checkpoint";
  if (given.count("checkpoint") != 0)
    how.final_checkpoint = how.checkpoint;
  else
    how.earlier_checkpoints = unnamed_checkpoints();
  std::vector<fs::path> in_use = inputs_of(plan, config);
  in_use.push_back(how.checkpoint);
  if (!out.empty()) guard.with_output([&] { check_output(out, {"a model", is_model}, in_use); });

  Supervisor supervisor;
  tell(describe(plan));
  warn_of_revisions(plan, saved);
  if (!how.checkpoint.empty()) announce_checkpoint(how.checkpoint);
  how.observer = progress_lines(plan);
  how.warn = warn;
  how.on_resume = [](const fs::path& from) { tell("continuing from " + from.string() + '\n'); };
  how.survive_edits = true;

  const Outcome outcome = supervisor.run(plan, seed, how, stall_seconds(given));
  if (outcome.interrupted) {
    tell(has_checkpoint(how.checkpoint)
             ? "interrupted; the same command continues from " + how.checkpoint.string() + '\n'
             : "interrupted, with no checkpoint to continue from\n");
    return exit_interrupted;
  }
  deliver(plan, outcome, out, given.count("json") != 0, how.checkpoint, guard);
  if (request == saved.config && !saved.fingerprint.empty() &&
      outcome.record["fingerprint"] != saved.fingerprint)
    warn(config + " has another fingerprint, so this run did not repeat it");
  return 0;
}

const Command command(0, "train", "train one network", train);

}  // namespace
}  // namespace brood::cli

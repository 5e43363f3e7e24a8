#include "brood/sweep/sweep.hpp"

#include <fmt/format.h>

#include <optional>

#include "brood/core/error.hpp"
#include "cli/command.hpp"
#include "cli/plugin_guard.hpp"
#include "cli/plugin_options.hpp"
#include "cli/progress_bar.hpp"
#include "cli/supervisor.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood sweep EXPERIMENT.toml [OPTIONS]

Runs every problem, configuration and seed of an experiment, and ranks the configurations.
Trials that the folder already has are not run again, so the same command continues a sweep that
was stopped, or one that has grown. The processes of mpirun or srun share the trials.
An experiment:

  seeds = 10
  budget = { evaluations = 50_000 }

  [[problem]]
  name = "multiplication"          # or: data = "wine.csv"

  [[trainer]]
  name = "ga"
  population = [64, 256]           # a list is an axis
  mutation = { name = "gaussian", sigma = { min = 0.01, max = 0.3, log = true, steps = 4 } }

  [[trainer]]
  name = "adam")";

po::options_description describe_options() {
  po::options_description options("Options", 100);
  options.add_options()                                                                  //
      ("out", po::value<std::string>()->value_name("DIR"),                               //
       "the folder of results (default: results/EXPERIMENT, if no other has it)")        //
      ("dry-run", "list the trials and estimate time, memory and disk")                  //
      ("shard", po::value<std::string>()->value_name("I/N"),                             //
       "run part I of N, counting from 0")                                               //
      ("retry-failed", "run failed trials again")                                        //
      ("keep-models", "save a model of each trainer's best configuration")               //
      ("keep-states", "keep every trial's last state, for a larger budget to continue")  //
      ("checkpoint-seconds", po::value<double>()->value_name("S")->default_value(60),    //
       "how often a long trial saves its state")                                         //
      ("json", "print the counts and the winners as JSON");
  add_stall_option(options);
  add_machine_options(options);
  add_plugin_option(options);
  return options;
}

SweepOptions read_options(const po::variables_map& given) {
  SweepOptions options{.out = "",
                       .retry_failed = given.count("retry-failed") != 0,
                       .keep_models = given.count("keep-models") != 0,
                       .checkpoint_seconds = given["checkpoint-seconds"].as<double>(),
                       .announce = tell,
                       .stall_seconds = stall_seconds(given),
                       .follow_launcher = given.count("shard") == 0,
                       .keep_states = given.count("keep-states") != 0};
  const std::size_t threads = apply_machine_options(given);
  if (given.count("threads") != 0) options.threads = threads;
  if (given.count("out") != 0) options.out = given["out"].as<std::string>();
  if (given.count("out") != 0 && options.out.empty())
    throw InputError("--out needs the name of a folder");
  if (given.count("shard") != 0) options.shard = parse_shard(given["shard"].as<std::string>());
  if (!(options.checkpoint_seconds > 0))
    throw InputError(
        fmt::format("--checkpoint-seconds must be above 0, not {}", options.checkpoint_seconds));
  return options;
}

SweepResult run_with_progress(const std::string& experiment, SweepOptions options,
                              const po::variables_map& given) {
  Supervisor supervisor;
  std::optional<ProgressBar> bar;
  options.observer = [&](const SweepProgress& progress) {
    supervisor.work_began();
    if (!bar) bar.emplace();
    bar->show(progress.fraction,
              fmt::format("{} of {} trials{}", progress.done, progress.total,
                          progress.failed > 0 ? fmt::format(" ({} failed)", progress.failed) : ""));
  };
  options.stop = &supervisor.stop();
  return run_sweep(experiment, options, registry_with_plugins(given));
}

int sweep(const Arguments& arguments) {
  po::options_description described = describe_options();
  po::variables_map given;
  const std::string experiment = parse(arguments, usage, described, given, 1, 1).front();
  const SweepOptions options = read_options(given);
  const PluginGuard guard(plugin_paths(given));
  const auto print = [&](const auto& outcome) {
    guard.print(given.count("json") != 0 ? dump_json(outcome.json()) + '\n' : outcome.summary());
  };
  if (given.count("dry-run") != 0) {
    print(forecast_sweep(experiment, options, registry_with_plugins(given)));
    return 0;
  }
  const SweepResult result = run_with_progress(experiment, options, given);
  if (!result.leader) return 0;
  print(result);
  tell(result.warnings());
  if (result.interrupted) return exit_interrupted;
  return result.failed + result.killed > 0 ? exit_failed : 0;
}

const Command command(20, "sweep", "run an experiment's trials and rank its configurations", sweep);

}  // namespace
}  // namespace brood::cli

#include <fmt/format.h>
#include <unistd.h>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"
#include "brood/plugins/loader.hpp"
#include "brood/run/account.hpp"
#include "brood/system/files.hpp"
#include "cli/plugin_options.hpp"
#include "cli/train_options.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage =
    R"(Usage: brood train (--problem SPEC | --data FILE | --config FILE) [OPTIONS]

Trains one network. A SPEC is a name, or name:key=value,key=value. An interrupted run continues,
bit for bit, when the same command is given again.

  brood train --problem multiplication
  brood train --problem spirals --selection tournament:size=4 --crossover sbx
  brood train --data wine.csv --target quality --trainer adam --out wine.model.json)";

/// A record's `config`, or the whole record.
Json read_config(const std::string& path) {
  const Json document = parse_json(read_file(path), path);
  const Json& config = document.contains("config") ? document["config"] : document;
  if (!config.is_object()) throw InputError(path + ": a config is a JSON object");
  return config;
}

Plan plan_of(const Registry& registry, const Json& request, const std::string& config) {
  try {
    return Planner(registry).plan(request);
  } catch (const InputError& error) {
    if (config.empty()) throw;
    throw InputError(fmt::format("{}: {}", config, error.what()));
  }
}

std::uint64_t seed_of(const Json& request) {
  std::size_t seed = 1;
  Parameters parameters;
  parameters.add("seed", seed, {0, 0x1p53}, "");
  if (request.contains("seed"))
    parameters.apply({"", {{"seed", value_of(request["seed"])}}}, "train");
  return seed;
}

bool can_write(const fs::path& file) {
  return !fs::is_directory(file) && access(fs::absolute(file).parent_path().c_str(), W_OK) == 0;
}

/// Prints the loss at each tenth of the budget.
std::function<void(const Progress&)> progress_lines(const Plan& plan) {
  return [&plan, shown = -1](const Progress& progress) mutable {
    const int tenth = static_cast<int>(progress.fraction * 10);
    if (std::exchange(shown, tenth) == tenth) return;
    fmt::print(stderr, "{:>4.0f}%  {} {:<8} best {} loss {:.6g}\n", 100 * progress.fraction,
               plan.profile.counts_epochs ? "epoch" : "generation", progress.iterations,
               plan.facts.has_validation ? "validation" : "training", progress.loss);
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
      ("out", po::value(&out)->value_name("MODEL"), "save the model, for predict and export")  //
      ("json", "print the run's record instead of a summary")                                  //
      ("checkpoint", po::value<std::string>()->value_name("FILE"),
       "where an unfinished run is kept (default: brood-ID.checkpoint, here)")  //
      ("checkpoint-seconds", po::value(&how.checkpoint_seconds)->value_name("S"),
       "time between checkpoints (default: 60)");
  add_machine_options(options);
  add_plugin_option(options);
  add_request_options(options);
  po::variables_map given;
  parse(arguments, usage, options, given);
  how.threads = apply_machine_options(given);
  if (!out.empty() && !can_write(out))
    throw InputError(fmt::format("--out {}: cannot write there", out));

  Json request = config.empty() ? Json::object() : read_config(config);
  apply_request_options(given, request);
  if (given.count("seed") != 0) request["seed"] = given["seed"].as<std::string>();
  const std::uint64_t seed = seed_of(request);
  Registry registry = registry_with_plugins(given);
  if (given.count("plugin") == 0)
    for (const Json& plugin : request.value("plugins", Json::array()))
      load_plugin(registry, to_text(value_of(plugin)));
  const Plan plan = plan_of(registry, request, config);
  for (const Json& setting : plan.config["problem"])
    if (std::error_code absent;
        setting.is_string() && fs::equivalent(setting.get<std::string>(), out, absent))
      throw InputError(fmt::format("--out {} would overwrite the data", out));
  fmt::print(stderr, "{}", account_of(plan));

  if (given.count("checkpoint") != 0)
    how.checkpoint = given["checkpoint"].as<std::string>();
  else if (const fs::path here = "brood-" + plan.trial_id(seed) + ".checkpoint"; can_write(here))
    how.checkpoint = here;
  if (fs::exists(how.checkpoint))
    fmt::print(stderr, "continuing from {}\n", how.checkpoint.string());
  how.stop = &stop_on_signals();
  how.observer = progress_lines(plan);

  const Outcome outcome = run(plan, seed, how);
  if (outcome.interrupted) {
    fmt::print(stderr, "interrupted{}\n",
               how.checkpoint.empty()
                   ? ""
                   : "; the same command continues from " + how.checkpoint.string());
    return exit_interrupted;
  }
  const bool ok = outcome.record["status"] == "ok";
  if (given.count("json") != 0)
    fmt::print("{}\n", dump_json(outcome.record));
  else if (ok)
    fmt::print("{}", account_of(plan, outcome));
  if (ok && !out.empty())
    save_model(out, outcome.layout, outcome.weights, outcome.encoding, outcome.record);
  fs::remove(how.checkpoint);
  if (!ok) throw Failure("the run failed: " + outcome.record["error"].get<std::string>());
  return 0;
}

const Command command(0, "train", "train one network", train);

}  // namespace
}  // namespace brood::cli

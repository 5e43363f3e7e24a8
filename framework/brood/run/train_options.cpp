#include "brood/run/train_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "brood/core/error.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

template <class Settings>
void add_declared(std::vector<RequestOption>& options, const std::string& section,
                  Settings&& settings) {
  using Type = Parameter::Type;
  Parameters parameters;
  settings.declare(parameters);
  for (const Parameter& parameter : parameters.all()) {
    const Type type = parameter.type;
    RequestOption option{section, parameter.name, "TEXT", parameter.help, type == Type::texts};
    if (type == Type::real || type == Type::integer) option.value_name = "N";
    if (type == Type::numbers) option.value_name = section == "budget" ? "N" : "N,N";
    if (type == Type::component) option.value_name = "SPEC";
    if (type == Type::texts) option.value_name = "A,B";
    if (type == Type::file) option.value_name = "FILE";
    if (type == Type::flag) option.value_name = "";
    if (type == Type::choice)
      option.help += fmt::format(" ({})", fmt::join(parameter.choices, ", "));
    options.push_back(option);
  }
}

const Registry::Entry& data_problem() {
  static const Registry::Entry entry = builtin_registry().data_problem();
  return entry;
}

void choose_components(const Json& given, Json& request) {
  if (given.contains("problem") && given.contains("data"))
    throw InputError("give --problem or --data, not both");
  for (const char* section : {"problem", "network", "trainer", "budget"})
    if (request.contains(section)) request[section] = json_of(spec_of(value_of(request[section])));
  for (const char* key : {"preset", "seed"})
    if (given.contains(key)) request[key] = given[key];
  for (const char* section : {"problem", "trainer"})
    if (given.contains(section)) request[section] = json_of(spec_of(value_of(given[section])));
  if (given.contains("data") && request["problem"]["name"] != data_problem().name)
    request["problem"] = {{"name", data_problem().name}};
  if (!request.contains("problem"))
    throw InputError("say what to train on: --problem NAME (brood list problem) or --data FILE");
}

void apply_settings(const Json& given, Json& request) {
  bool budget_replaced = false;
  for (const RequestOption& option : request_options()) {
    if (!given.contains(option.key)) continue;
    if (option.section == "problem" && request["problem"]["name"] != data_problem().name)
      throw InputError(fmt::format("--{} goes with --data", option_name(option.key)));
    if (option.section == "budget" && Budget::is_limit(option.key) &&
        !std::exchange(budget_replaced, true) && request.contains("budget"))
      std::erase_if(request["budget"].get_ref<Json::object_t&>(),
                    [](const auto& item) { return Budget::is_limit(item.first); });
    request[option.section][option.key] = given[option.key];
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

}  // namespace

const std::vector<RequestOption>& request_options() {
  static const std::vector<RequestOption> all = [] {
    std::vector<RequestOption> options;
    add_declared(options, "problem", *data_problem().create());
    add_declared(options, "network", NetworkSettings());
    options.push_back({"trainer", "population", "N", "individuals"});
    for (const Kind kind : {Kind::selection, Kind::crossover, Kind::mutation, Kind::elitism})
      options.push_back({"trainer", name_of(kind), "SPEC", "see brood list " + name_of(kind)});
    add_declared(options, "budget", Budget());
    return options;
  }();
  return all;
}

std::vector<std::string> train_option_keys() {
  std::vector<std::string> keys{"problem", "trainer", "preset", "seed", "config", "allow_changes"};
  for (const RequestOption& option : request_options()) keys.push_back(option.key);
  return keys;
}

TrainCall::TrainCall(const Json& options, bool has_plugins) : config(options.value("config", "")) {
  const std::vector<std::string> keys = train_option_keys();
  for (const auto& option : options.items())
    if (std::ranges::count(keys, option.key()) == 0)
      throw InputError(unknown_name("option", option.key(), keys) +
                       " (a trainer's own settings go with its name, as in \"ga:momentum=0\")");
  if (!config.empty()) saved = read_saved_run(config);
  if (!has_plugins) refuse_named_plugins(saved.config, config);
  request = saved.config;
  if (options.contains("allow_changes") && options["allow_changes"] == true)
    request.erase("sources");
  choose_components(options, request);
  if (saved.from_release_0_1 && !options.contains("problem") &&
      request["problem"]["name"] == data_problem().name)
    request["problem"].emplace("whiten", "no");
  apply_settings(options, request);
  seed = seed_of(request);
}

Plan TrainCall::plan(const Registry& registry) const {
  try {
    return Planner(registry).plan(request);
  } catch (const InputError& error) {
    if (config.empty()) throw;
    throw InputError(fmt::format(
        "{}: {}{}", config, error.what(),
        error.setting() == "sources" ? "; to run it all the same, add --allow-changes" : ""));
  }
}

std::vector<std::filesystem::path> TrainCall::inputs(const Plan& plan) const {
  std::vector<std::filesystem::path> paths{config};
  for (const Sources::File& file : plan.sources.files) paths.push_back(file.content->path());
  return paths;
}

std::vector<std::string> TrainCall::warnings(const Plan& plan) const {
  std::vector<std::string> all = plan.warnings;
  if (!saved.from_release_0_1) return all;
  for (const auto& [title, revision] : plan.sources.revisions)
    if (revision != 1)
      all.push_back(title + " has changed since release 0.1, so a result from then may not repeat");
  return all;
}

std::string TrainCall::difference(const Outcome& outcome) const {
  const bool differs = request == saved.config && !saved.fingerprint.empty() &&
                       outcome.record["fingerprint"] != saved.fingerprint;
  return differs ? config + " has another fingerprint, so this run did not repeat it" : "";
}

void require_population(const Plan& plan) {
  if (plan.profile.population == 0)
    throw InputError("--keep-population: " + plan.trainer.name + " keeps no population");
  constexpr double most_genes = 4e7;  // as text, they must fit in a model file that can be read
  if (const double genes = 1.0 * plan.profile.population * plan.facts.weights; genes > most_genes)
    throw InputError(fmt::format(
        "--keep-population: {} individuals of {} genes are more than the {:g} genes that a model "
        "file holds; use a smaller population, or --checkpoint to continue this run later",
        plan.profile.population, plan.facts.weights, most_genes));
}

std::size_t checked_threads(std::int64_t threads) {
  const auto cores = static_cast<std::int64_t>(default_threads());
  const std::int64_t most = std::max<std::int64_t>(64, 4 * cores);
  if (threads < 1 || threads > most)
    throw InputError(
        fmt::format("--threads must be from 1 to {} here, where {} cores are allocated, not {}",
                    most, cores, threads));
  return threads;
}

}  // namespace brood

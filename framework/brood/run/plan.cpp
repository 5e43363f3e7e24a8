#include "brood/run/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <set>

#include "brood/core/error.hpp"
#include "brood/run/presets.hpp"
#include "brood/sdk/defaults.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

/// Does the work, and files any InputError under `key`.
template <class Work>
auto under(const std::string& key, const Work& work) {
  try {
    return work();
  } catch (InputError& error) {
    error.under(key);
    throw;
  }
}

Spec section(const Json& request, const std::string& key) {
  if (!request.contains(key)) return {};
  return under(key, [&] { return spec_of(value_of(request[key])); });
}

Json preset_request(const Json& request) {
  if (!request.contains("preset")) return Json::object();
  const std::string name = to_text(value_of(request["preset"]));
  std::vector<std::string> names;
  for (const Preset& preset : presets()) {
    if (preset.name == name) return Json::parse(preset.request);
    names.push_back(preset.name);
  }
  throw InputError(unknown_name("preset", name, names), "preset");
}

void check_keys(const Json& request) {
  const std::vector<std::string> keys{"problem", "network", "trainer", "budget",
                                      "preset",  "seed",    "plugins", "sources"};
  if (!request.is_object() || !request.contains("problem"))
    throw InputError("a configuration needs a \"problem\"");
  for (const auto& [key, value] : request.items())
    if (std::ranges::count(keys, key) == 0) throw InputError(unknown_name("key", key, keys), key);
}

/// Gives the spec's settings to a plain struct, and returns its parameters.
template <class Settings>
Parameters apply_to(Settings& settings, const Spec& spec, const std::string& key) {
  Parameters parameters;
  settings.declare(parameters);
  under(key, [&] {
    if (!spec.name.empty()) throw InputError(key + " must be a table of settings");
    parameters.apply(spec, key);
  });
  return parameters;
}

/// The same, but returns all of its values.
template <class Settings>
Json fill(Settings& settings, const Spec& spec, const std::string& key) {
  return json_of(apply_to(settings, spec, key).current(""));
}

Json plan_budget(Plan& plan, const Layout& layout, const Spec& preset, const Spec& own) {
  Budget& budget = plan.budget;
  const auto limited = [&] {
    return budget.evaluations > 0 || budget.seconds > 0 || budget.generations + budget.epochs > 0;
  };
  std::size_t& other_unit = plan.profile.counts_epochs ? budget.generations : budget.epochs;
  if (plan.facts.rows == 0) budget.model_selection_cost = 0.2;
  apply_to(budget, own, "budget");
  if (budget.goal.size() > 1) throw InputError("budget: goal must be one loss", "budget.goal");
  plan.facts.has_criterion |= plan.facts.goal || !budget.goal.empty();
  const bool limited_by_request = limited();
  if (!limited_by_request) apply_to(budget, preset, "budget");
  other_unit = 0;
  if (limited_by_request && !limited())
    throw InputError(
        fmt::format(
            "{} counts {}: give those, or evaluations, as its budget", plan.trainer.name,
            plan.profile.counts_epochs ? "epochs, not generations" : "generations, not epochs"),
        "budget");
  if (!limited())
    budget.evaluations = plan.profile.evaluations > 0 ? plan.profile.evaluations
                                                      : default_evaluations(plan.facts, layout);

  Json limits = fill(budget, {}, "budget");
  std::erase_if(limits.get_ref<Json::object_t&>(), [](const auto& item) {
    return item.second == "none" || item.second == Json::array();
  });
  if (!budget.goal.empty()) limits["goal"] = budget.goal.front();
  if (plan.facts.rows > 0 && budget.model_selection_cost == 0) limits.erase("model_selection_cost");
  if (budget.evaluations >= 1 && budget.evaluations == std::floor(budget.evaluations))
    limits["evaluations"] = static_cast<std::int64_t>(budget.evaluations);
  return limits;
}

/// Of a GA whose children are not written out; 0 for any other trainer.
double floats_without_children(const Plan& plan, const Layout& layout) {
  std::array<Needs, 3> needs;
  const Facts facts = facts_for_operators(plan.facts, plan.profile);
  for (std::size_t i = 0; const Kind kind : {Kind::crossover, Kind::mutation, Kind::elitism}) {
    const auto* spec = std::get_if<Spec>(plan.trainer.find(name_of(kind)));
    if (spec == nullptr) return 0;
    needs[i++] =
        static_cast<const Operator&>(*plan.registry->make(kind, *spec, facts)).needs(facts);
  }
  const auto& [crossover, mutation, elitism] = needs;
  if (!children_share_base(crossover, mutation, facts)) return 0;
  const std::size_t written =
      2 * std::min(elitism.contenders, facts.population) + 2 * largest_group;
  return static_cast<double>(written * layout.size()) +
         2 * LowRankChildren::floats(layout, std::max(facts.population, elitism.children),
                                     mutation.family, mutation.rank);
}

void check_memory(const Plan& plan) {
  const double memory = usable_memory();
  if (plan.estimated_bytes() > memory)
    throw InputError(fmt::format("this run needs {:.1f} GB for networks of {} weights, and this "
                                 "process may use {:.1f} GB; use a smaller population or network",
                                 plan.estimated_bytes() / 1e9, plan.facts.weights, memory / 1e9),
                     "trainer");
}

void check_facts(const Facts& facts, const std::string& title) {
  const bool plays = facts.rows == 0;
  for (const auto& [name, is_zero] : {std::pair("inputs", facts.inputs == 0),
                                      {"outputs", facts.outputs == 0},
                                      {"episodes", plays && facts.episodes == 0},
                                      {"steps", plays && facts.steps == 0}})
    if (is_zero)
      throw InputError(fmt::format("{}: it has 0 {}, and needs at least 1", title, name));

  std::set<std::string> taken{"loss",        "objective",        "guessing", "evaluations",
                              "cpu_seconds", "diversity",        "success",  "episodes",
                              "finite_loss", "infinite_episodes"};
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  for (const UserMetric& metric : facts.metrics)
    if (metric.name.empty() || !std::ranges::all_of(metric.name, plain) ||
        !taken.insert(metric.name).second)
      throw InputError(fmt::format(
          "{}: \"{}\" cannot name a metric; use letters, digits and underscores, and a name that "
          "no other metric and no figure of a record has",
          title, metric.name));
}

/// Sets the plan's network, and returns the config's `network`.
Json plan_network(Plan& plan, const Spec& preset, const Spec& own, bool calls_forward) {
  NetworkSettings& network = plan.network;
  if (plan.facts.is_vector()) {
    for (const Setting& setting : own.settings)
      if (setting.key != "from")
        throw Unsuited(fmt::format("{} is a plain vector, so it has no network for {} to set",
                                   plan.problem->title, setting.key),
                       "network." + setting.key);
    apply_to(network, own, "network");
    return plan.start ? Json{{"from", network.from}} : Json();
  }
  plan.problem->network(network);
  apply_to(network, preset, "network");
  if (plan.start) plan.start->suggest(network);
  Json config = fill(network, own, "network");
  if (!plan.start) config.erase("from");
  under("network.network", [&] {
    Spec resolved;
    network.architecture =
        plan.registry->make<Architecture>(network.network, plan.facts, &resolved);
    config["network"] = json_of(resolved);
    if (!network.architecture->has_forward()) {
      config.erase("network");
    } else if (!calls_forward) {
      throw Unsuited(fmt::format("{} runs only dense networks; {} needs a fitness function",
                                 plan.problem->title, network.architecture->title));
    } else {
      plan.facts.differentiable = false;
      plan.facts.why_no_gradient = network.architecture->title + " has no backward pass";
    }
  });
  network.inputs = plan.facts.inputs;
  network.outputs = plan.facts.outputs;
  return config;
}

/// A file that a problem's parameter names, hashed before the problem reads it.
struct ProblemFile {
  std::string parameter;
  std::string path;
  std::shared_ptr<const InputFile> content;  ///< Of a pipe, its copy.
};

std::vector<ProblemFile> files_of(const Registry& registry, const Spec& problem,
                                  InputFiles& files) {
  const std::unique_ptr<Component> blank = registry.find(Kind::problem, problem.name).create();
  blank->adapt({});
  Parameters parameters;
  blank->declare(parameters);
  parameters.apply(problem, "problem " + problem.name);
  std::vector<ProblemFile> found;
  for (const Parameter& parameter : parameters.all()) {
    const std::string path = to_text(parameter.get());
    if (parameter.type != Parameter::Type::file || path.empty()) continue;
    under(parameter.name, [&] {
      files.copy_if_pipe(path);
      found.push_back({parameter.name, path, files.get(path)});
    });
  }
  return found;
}

/// Gives the problem the copy of each pipe, while `resolved` and errors keep the user's path.
std::unique_ptr<Problem> make_problem(const Registry& registry, Spec problem,
                                      const std::vector<ProblemFile>& files,
                                      const std::string& saved_encoding, Spec& resolved) {
  for (const ProblemFile& file : files) problem.set(file.parameter, file.content->path().string());
  try {
    std::unique_ptr<Problem> made =
        registry.make<Problem>(problem, {.saved_encoding = saved_encoding}, &resolved);
    for (const ProblemFile& file : files)
      if (file.content->path() != file.path) resolved.set(file.parameter, file.path);
    return made;
  } catch (InputError& error) {
    std::string message = error.what();
    for (const ProblemFile& file : files)
      boost::replace_all(message, file.content->path().string(), file.path);
    error = InputError(message, error.setting());  // in place, so that an Unsuited stays one
    throw;
  }
}

template <class Settings>
Json identify(Identifier& identifier, const std::string& key, Settings settings,
              const Json& values) {
  Parameters parameters;
  settings.declare(parameters);
  return under(
      key, [&] { return identifier.settings(key, parameters, values, /*read_by_trials=*/false); });
}

}  // namespace

Spec overlay(Spec base, const Spec& own) {
  if (!own.name.empty() && own.name != base.name) return own;
  for (const auto& [key, value] : own.settings) {
    const auto* inner = std::get_if<Spec>(base.find(key));
    base.set(key, inner != nullptr
                      ? overlay(*inner, under(key, [&given = value] { return spec_of(given); }))
                      : value);
  }
  return base;
}

struct Planner::Loaded {
  std::shared_ptr<const Problem> problem;
  Facts facts;
  Json config;
  std::string identity;
  Sources sources;
};

std::shared_ptr<const Planner::Loaded> Planner::load(const Spec& problem,
                                                     const std::string& saved_encoding) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Loaded>& kept = problems_[dump_json(json_of(problem)) + saved_encoding];
  if (kept) return kept;
  Loaded loaded;
  Spec resolved;
  const std::vector<ProblemFile> files = files_of(registry_, problem, files_);
  loaded.problem = make_problem(registry_, problem, files, saved_encoding, resolved);
  loaded.facts = loaded.problem->facts();
  check_facts(loaded.facts, loaded.problem->title);
  loaded.config = json_of(resolved);
  loaded.identity = hash_bytes(
      dump_json(Identifier(registry_, files_, loaded.sources)
                    .component("problem", Kind::problem, resolved, loaded.problem->revision())));
  for (const ProblemFile& file : files)
    if (!file.content->untouched())
      throw Failure(file.path + " was changed while it was being read; start again");
  return kept = std::make_shared<const Loaded>(std::move(loaded));
}

std::shared_ptr<const Start> Planner::load_start(const Spec& network) {
  const Value* from = network.find("from");
  if (from == nullptr || to_text(*from).empty()) return nullptr;
  files_.copy_if_pipe(to_text(*from));
  const std::shared_ptr<const InputFile> file = files_.get(to_text(*from));
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Start>& kept = starts_[file->hash()];
  if (!kept) kept = std::make_shared<const Start>(Start::load(file->path()));
  return kept;
}

Plan Planner::plan(const Json& request) {
  check_keys(request);
  const Json preset = preset_request(request);
  const auto merged = [&](const std::string& key) {
    const Spec own = section(request, key);
    return under(key, [&] { return overlay(section(preset, key), own); });
  };

  const std::shared_ptr<const Start> start =
      under("network.from", [&] { return load_start(section(request, "network")); });
  const Spec problem = section(request, "problem");
  const std::shared_ptr<const Loaded> loaded =
      under("problem", [&] { return load(problem, start ? start->encoding : ""); });
  Plan plan{.problem_identity = loaded->identity,
            .request = request,
            .sources = loaded->sources,
            .registry = &registry_,
            .problem = loaded->problem,
            .facts = loaded->facts,
            .start = start};

  const Json network = plan_network(plan, section(preset, "network"), section(request, "network"),
                                    registry_.find(Kind::problem, problem.name).method == "loss");
  if (!network.is_null()) plan.config["network"] = network;
  const Layout layout = layout_of(plan.network, plan.facts);
  plan.facts.weights = layout.size();
  plan.facts.warm_start = start != nullptr;
  if (start) start->require_fit(layout, plan.network.from);

  Spec trainer = merged("trainer");
  if (trainer.name.empty()) trainer.name = "ga";
  plan.profile = under("trainer", [&] {
    return registry_.make<Trainer>(trainer, plan.facts, &plan.trainer)->profile(plan.facts);
  });
  if (plan.profile.floats == 0) plan.profile.floats = floats_without_children(plan, layout);
  check_memory(plan);
  plan.config["budget"] =
      plan_budget(plan, layout, section(preset, "budget"), section(request, "budget"));

  Identifier identifier(registry_, files_, plan.sources);
  Json identity{{"problem", loaded->identity},
                {"network", identify(identifier, "network", plan.network, network)},
                {"budget", identify(identifier, "budget", plan.budget, plan.config["budget"])},
                {"trainer", under("trainer", [&] {
                   return identifier.component("trainer", Kind::trainer, plan.trainer);
                 })}};
  plan.identity = hash_bytes(dump_json(identity));
  std::erase_if(identity["budget"].get_ref<Json::object_t&>(),
                [](const auto& item) { return Budget::is_limit(item.first); });
  plan.search_identity = hash_bytes(dump_json(identity));
  plan.plugins = plan.sources.plugins;
  plan.family = registry_.find(Kind::trainer, trainer.name).traits.family;
  if (request.contains("sources")) plan.warnings = plan.sources.compare(request["sources"]);

  plan.config["problem"] = loaded->config;
  plan.config["trainer"] = json_of(plan.trainer);
  plan.config["sources"] = plan.sources.json();
  for (const Origin& plugin : plan.plugins) plan.config["plugins"].push_back(plugin.path);
  return plan;
}

std::string Plan::trial_id(std::uint64_t seed) const {
  return hash_bytes(fmt::format("{} {}", identity, seed));
}

std::string Plan::search_id(std::uint64_t seed) const {
  return hash_bytes(fmt::format("{} {}", search_identity, seed));
}

double Plan::estimated_bytes() const {
  const auto genome = static_cast<double>(round_up_to_line(facts.weights));
  const double networks = profile.floats > 0
                              ? profile.floats
                              : (2 * static_cast<double>(profile.population) + 8) * genome;
  // Training rows are held twice, and held-out rows are about as many again.
  const auto rows = static_cast<double>(facts.rows * (facts.inputs + facts.outputs));
  return sizeof(float) * (networks + 3 * rows);
}

}  // namespace brood

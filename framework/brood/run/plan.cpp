#include "brood/run/plan.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/core/rounding.hpp"
#include "brood/run/presets.hpp"
#include "brood/system/files.hpp"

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

/// `own` on top of `base`. A component of another name replaces the base's, settings and all.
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
                                      "preset",  "seed",    "plugins"};
  if (!request.is_object() || !request.contains("problem"))
    throw InputError("a configuration needs a \"problem\"");
  for (const auto& [key, value] : request.items())
    if (std::ranges::count(keys, key) == 0) throw InputError(unknown_name("key", key, keys), key);
}

/// Gives the spec's settings to a plain struct, and returns all of its values.
template <class Settings>
Json fill(Settings& settings, const Spec& spec, const std::string& key) {
  Parameters parameters;
  settings.declare(parameters);
  under(key, [&] {
    if (!spec.name.empty()) throw InputError(key + " must be a table of settings");
    parameters.apply(spec, key);
  });
  return json_of(parameters.current(""));
}

/// About three seconds of one fast core, in round figures.
double default_evaluations(const Facts& facts) {
  const auto passes = static_cast<double>(facts.rows > 0 ? facts.rows + 32 : facts.steps);
  const double evaluations = 2.5e11 / ((static_cast<double>(facts.weights) + 200) * passes);
  return std::clamp(to_digits(evaluations, 2), 2000.0, 1e6);
}

Json plan_budget(Plan& plan, const Spec& preset, const Spec& own) {
  Budget& budget = plan.budget;
  const auto limited = [&] {
    return budget.evaluations > 0 || budget.seconds > 0 || budget.generations + budget.epochs > 0;
  };
  std::size_t& other_unit = plan.profile.counts_epochs ? budget.generations : budget.epochs;
  fill(budget, own, "budget");
  const bool limited_by_request = limited();
  if (!limited_by_request) fill(budget, preset, "budget");
  other_unit = 0;
  if (limited_by_request && !limited())
    throw InputError(
        fmt::format(
            "{} counts {}: give those, or evaluations, as its budget", plan.trainer.name,
            plan.profile.counts_epochs ? "epochs, not generations" : "generations, not epochs"),
        "budget");
  if (!limited())
    budget.evaluations =
        plan.profile.evaluations > 0 ? plan.profile.evaluations : default_evaluations(plan.facts);

  Json limits = fill(budget, {}, "budget");
  std::erase_if(limits.get_ref<Json::object_t&>(),
                [](const auto& item) { return item.second == "none"; });
  if (budget.evaluations >= 1 && budget.evaluations == std::floor(budget.evaluations))
    limits["evaluations"] = static_cast<std::int64_t>(budget.evaluations);
  return limits;
}

void check_memory(const Plan& plan) {
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(getpagesize());
  if (plan.estimated_bytes() > memory)
    throw InputError(fmt::format("this run needs {:.1f} GB for networks of {} weights, and the "
                                 "machine has {:.1f} GB; use a smaller population or network",
                                 plan.estimated_bytes() / 1e9, plan.facts.weights, memory / 1e9),
                     "trainer");
}

/// The component as a trial's identity sees it: files and plugins by their content.
Json identify(const Registry& registry, Kind kind, const Spec& resolved,
              std::vector<Origin>& plugins) {
  const Registry::Entry& entry = registry.find(kind, resolved.name);
  Json identity = json_of(resolved);
  if (!entry.origin.hash.empty()) {
    identity["plugin hash"] = entry.origin.hash;
    if (std::ranges::count(plugins, entry.origin.hash, &Origin::hash) == 0)
      plugins.push_back(entry.origin);
  }
  const std::unique_ptr<Component> component = entry.create();
  Parameters parameters;
  component->declare(parameters);
  for (const Parameter& parameter : parameters.all()) {
    const Value& value = *resolved.find(parameter.name);
    if (parameter.type == Parameter::Type::component)
      identity[parameter.name] = identify(registry, parameter.kind, std::get<Spec>(value), plugins);
    if (parameter.type == Parameter::Type::file && !to_text(value).empty())
      identity[parameter.name] = under(parameter.name, [&] { return hash_file(to_text(value)); });
  }
  return identity;
}

}  // namespace

struct Planner::Loaded {
  std::shared_ptr<const Problem> problem;
  Facts facts;
  Json config;
  std::string identity;
  std::vector<Origin> plugins;
};

std::shared_ptr<const Planner::Loaded> Planner::load(const Spec& problem) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Loaded>& kept = problems_[dump_json(json_of(problem))];
  if (kept) return kept;
  Loaded loaded;
  Spec resolved;
  loaded.problem = registry_.make<Problem>(problem, {}, &resolved);
  loaded.facts = loaded.problem->facts();
  loaded.config = json_of(resolved);
  loaded.identity =
      hash_bytes(dump_json(identify(registry_, Kind::problem, resolved, loaded.plugins)));
  return kept = std::make_shared<const Loaded>(std::move(loaded));
}

Plan Planner::plan(const Json& request) {
  check_keys(request);
  const Json preset = preset_request(request);
  const auto merged = [&](const std::string& key) {
    const Spec own = section(request, key);
    return under(key, [&] { return overlay(section(preset, key), own); });
  };

  const Spec problem = section(request, "problem");
  const std::shared_ptr<const Loaded> loaded = under("problem", [&] { return load(problem); });
  Plan plan{.problem_identity = loaded->identity,
            .request = request,
            .plugins = loaded->plugins,
            .registry = &registry_,
            .problem = loaded->problem,
            .facts = loaded->facts};

  plan.problem->network(plan.network);
  plan.config["network"] = fill(plan.network, merged("network"), "network");
  plan.facts.weights =
      plan.network.layout(plan.facts.inputs, plan.facts.outputs, plan.facts.output).size();

  Spec trainer = merged("trainer");
  if (trainer.name.empty()) trainer.name = "ga";
  plan.profile = under("trainer", [&] {
    return registry_.make<Trainer>(trainer, plan.facts, &plan.trainer)->profile(plan.facts);
  });
  check_memory(plan);
  plan.config["budget"] = plan_budget(plan, section(preset, "budget"), section(request, "budget"));

  plan.config["problem"] = loaded->identity;
  plan.config["trainer"] = identify(registry_, Kind::trainer, plan.trainer, plan.plugins);
  plan.identity = hash_bytes(dump_json(plan.config));
  plan.config["problem"] = loaded->config;
  plan.config["trainer"] = json_of(plan.trainer);
  for (const Origin& plugin : plan.plugins) plan.config["plugins"].push_back(plugin.path);
  return plan;
}

std::string Plan::trial_id(std::uint64_t seed) const {
  return hash_bytes(fmt::format("{} {}", identity, seed));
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

void Budget::declare(Parameters& parameters) {
  parameters
      .add("evaluations", evaluations, {1e-6, 1e15},
           "forward passes over the training rows, or episodes")
      .zero_word = "none";
  parameters.add("generations", generations, {1, 1e15}, "generations after the first population")
      .zero_word = "none";
  parameters.add("epochs", epochs, {1, 1e15}, "passes of a gradient trainer over the training rows")
      .zero_word = "none";
  parameters.add("seconds", seconds, {1e-6, 1e9}, "wall time").zero_word = "none";
  parameters.add("stop_when_solved", stop_when_solved, "end as soon as the problem is solved");
}

}  // namespace brood

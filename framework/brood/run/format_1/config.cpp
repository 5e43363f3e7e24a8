#include "brood/run/format_1/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/core/rounding.hpp"
#include "brood/run/presets.hpp"
#include "brood/sdk/defaults.hpp"
#include "brood/system/files.hpp"

namespace brood::format_1 {
namespace {

/// As a parameter of type float is written.
double single(float value) { return std::stod(fmt::format("{}", value)); }
Json batch_of(std::size_t rows) { return rows == 0 ? Json("all") : Json(rows); }

/// For the operators whose parameters or defaults have changed since: all of them, as they were.
Json operator_defaults(const std::string& title, const Facts& facts) {
  const bool rows = facts.rows > 0;
  const bool validates = rows && facts.has_validation;
  const bool averages = rows && (facts.batch != facts.rows || facts.has_validation);
  const bool wide = facts.inputs > 32;
  const Json all = Json::parse(R"({
    "selection roulette": {}, "selection sus": {},
    "selection leea": {"fraction": 0.4, "asexual": 0.5},
    "crossover blx": {"alpha": 0.5},
    "crossover differential": {"factor": 0.5, "rate": 0.9},
    "crossover iso_line": {"sigma_iso": 0.01, "sigma_line": 0.2},
    "crossover sbx": {"eta": 2.0, "swap": 0.5},
    "mutation annealed": {"rate": 0.1, "range": 0.5, "final": 0.01, "generations": 5000, "crossed": true},
    "mutation cauchy": {"scale": 0.01, "rate": 0.1},
    "mutation gaussian": {"sigma": 0.05, "rate": 1.0},
    "mutation gradient": {"learning_rate": 0.3, "steps": 1, "rate": 1.0, "sigma": 0.05},
    "mutation neuron": {"count": 2, "scale": 0.2},
    "mutation one_fifth": {"sigma": 0.05, "target": 0.2, "factor": 1.5},
    "mutation polynomial": {"eta": 20.0, "rate": 0.1, "range": 2.0},
    "mutation safe": {"sigma": 0.1, "limit": 0.2, "rows": 100},
    "mutation samr": {"sigma": 0.05, "tau": 2.0},
    "mutation uniform": {"rate": 0.1, "range": 0.5}})");
  if (title == "crossover centroid")
    return {{"ahead", !rows              ? 0.25
                      : averages && wide ? 0.0
                                         : 0.35},
            {"memory", 0.65},
            {"warmup", averages ? 1000.0 : 0.0},
            {"contrast", averages ? 0.5 : 0.0},
            {"shrink", averages && wide ? 1.5 : 0.0},
            {"average", averages ? 0.2 : 0.0}};
  if (title == "mutation probing")
    return {{"sigma", !rows       ? 1.2
                      : validates ? 0.1
                                  : 0.2},
            {"cost", !rows                ? 0.3
                     : validates && !wide ? 0.4
                                          : 0.25},
            {"adaptation", 0.1},
            {"most", 4.0}};
  if (title == "mutation gesmr")
    return {{"sigma", 0.05},
            {"groups", std::max(2L, std::lround(std::sqrt(facts.population)))},
            {"tau", 2.0},
            {"fraction", 0.5}};
  if (title == "mutation reset")
    return {{"rate", single(1 / static_cast<float>(std::max<std::size_t>(facts.weights, 2)))},
            {"range", 1.0}};
  if (title == "elitism steady_state")
    return {{"children", std::max<std::size_t>(1, facts.population / 8)}};
  return all.value(title, Json());
}

/// The same for a trainer, with the operators that it names.
Json trainer_defaults(const std::string& name, bool is_genetic, const Facts& facts) {
  const bool rows = facts.rows > 0;
  const auto weights = static_cast<float>(facts.weights);
  const auto step = [&](float most, float length) {
    return single(static_cast<float>(to_digits(std::min(most, length / std::sqrt(weights)), 2)));
  };
  const std::size_t batch = facts.rows > 2048 ? 256 : 0;
  if (name == "random_search") return {{"population", 64}, {"batch", batch_of(batch)}};
  if (name == "open_es")
    return {{"population", rows ? 32 : 16},
            {"batch", batch_of(batch)},
            {"sigma", rows ? 0.01 : step(0.3F, 3)},
            {"learning_rate", rows ? step(0.03F, 0.4F) : step(0.2F, 2)},
            {"decay", 0.001},
            {"l2", 0.0}};
  if (name == "cma_es" || name == "sep_cma_es")
    return {
        {"population", 4 + static_cast<std::size_t>(3 * std::log(facts.weights))},
        {"batch", batch_of(name == "cma_es" && batch > 0 ? std::max(batch, facts.weights) : batch)},
        {"sigma", rows ? step(0.1F, 1) : step(0.7F, 5)},
        {"restarts", true}};
  if (name == "cosyne")
    return {{"population", 20},
            {"batch", batch_of(batch)},
            {"inheritance", 0.0},
            {"patience", "never"},
            {"shuffle", 1.0},
            {"selection", "truncation"},
            {"crossover", "one_point"},
            {"mutation",
             {{"name", "cauchy"},
              {"scale", rows ? 0.02 : 0.4},
              {"rate", std::min(0.3, std::ceil(1e4 * 15 / facts.weights) / 1e4)}}},
            {"elitism", "steady_state"}};
  if (!is_genetic) return nullptr;
  const bool validates = rows && facts.has_validation;
  return {{"population", !rows       ? 32
                         : validates ? 64
                                     : 16},
          {"batch", batch_of(validates && facts.rows > 384 ? 192 : 0)},
          {"inheritance", 0.0},
          {"patience", rows ? Json("never") : Json(20)},
          {"selection", "truncation"},
          {"crossover", "centroid"},
          {"mutation", "probing"},
          {"elitism", "best"}};
}

/// What the request and its preset say of a section.
Spec given(const Plan& plan, const char* section) {
  const auto of = [&](const Json& request) {
    return request.contains(section) ? spec_of(value_of(request[section])) : Spec{};
  };
  const std::string name = plan.request.value("preset", "");
  const auto found = std::ranges::find(presets(), name, &Preset::name);
  Json preset = found == presets().end() ? Json::object() : Json::parse(found->request);
  if (name == "deep_ga") preset["network"] = {{"init", "xavier"}};
  if (name == "cosyne")
    preset = Json::parse(R"({"network": {"init": "uniform", "init_range": 1},
        "trainer": {"name": "cosyne", "batch": "all", "mutation": "cauchy:scale=0.3,rate=0.3"}})");
  return overlay(of(preset), of(plan.request));
}

/// The keys of `defaults`, each with today's reading of the value that was given, if one was.
Spec with_defaults(const Json& defaults, const Spec& stated, const Spec& today) {
  Spec old{today.name};
  for (const auto& [key, value] : defaults.items()) {
    const bool is_stated = stated.find(key) != nullptr && today.find(key) != nullptr;
    old.set(key, is_stated ? *today.find(key) : value_of(value));
  }
  return old;
}

std::size_t count_of(const Value& value) {
  return std::holds_alternative<std::int64_t>(value) ? std::get<std::int64_t>(value) : 0;
}

void erase_revisions(Json& identity) {
  if (!identity.is_object()) return;
  identity.erase("component revision");
  identity.erase("engine revision");
  for (Json& part : identity) erase_revisions(part);
}

}  // namespace

Facts operator_facts(const Plan& plan, const Spec& trainer) {
  return facts_for_operators(plan.facts, {.population = count_of(*trainer.find("population")),
                                          .batch = count_of(*trainer.find("batch"))});
}

Spec trainer_of(const Plan& plan) {
  const std::string& name = plan.trainer.name;
  const bool is_genetic = has_operators(plan);
  const Json defaults = trainer_defaults(name, is_genetic, plan.facts);
  if (defaults.is_null()) return plan.trainer;
  const Spec stated = given(plan, "trainer");
  Spec old = with_defaults(defaults, stated, plan.trainer);
  if (!is_genetic) return old;

  for (const auto& [key, value] : plan.trainer.settings)  // such as those of the islands
    if (name != "cosyne" && old.find(key) == nullptr && key != "momentum" && key != "step" &&
        key != "step_decay" && key != "max_step" && key != "weight_decay" && key != "average")
      old.set(key, value);
  const Facts facts = operator_facts(plan, old);
  for (const Kind kind : {Kind::selection, Kind::crossover, Kind::mutation, Kind::elitism}) {
    const Value* named = stated.find(name_of(kind));
    Spec part = spec_of(named != nullptr ? *named : value_of(defaults[name_of(kind)]));
    for (const auto& [owner, key, share] :
         {std::tuple("truncation", "parents", 4), {"steady_state", "children", 2}})
      if (name == "cosyne" && part.name == owner && part.find(key) == nullptr)
        part.set(key,
                 std::max<std::int64_t>(1, static_cast<std::int64_t>(facts.population) / share));
    Spec today;
    plan.registry->make(kind, part, facts, &today);
    const Json known = plan.registry->find(kind, part.name).user_code
                           ? Json()
                           : operator_defaults(name_of(kind) + " " + part.name, facts);
    old.set(name_of(kind), known.is_null() ? today : with_defaults(known, part, today));
  }
  return old;
}

std::string trial_id(const Plan& plan, std::uint64_t seed) try {
  if (plan.start || plan.facts.is_vector()) return {};
  InputFiles files;
  Sources sources;
  const auto identify = [&](Kind kind, const Spec& spec) {
    Json identity = Identifier(*plan.registry, files, sources).component("", kind, spec);
    erase_revisions(identity);
    return identity;
  };
  NetworkSettings network;
  plan.problem->network(network);
  Parameters parameters;
  network.declare(parameters);
  parameters.apply(given(plan, "network"), "network");

  Spec problem = spec_of(value_of(plan.config["problem"]));
  if (problem.find("episodes") != nullptr && given(plan, "problem").find("episodes") == nullptr &&
      !plan.registry->find(Kind::problem, problem.name).user_code)
    problem.set("episodes", std::int64_t{16});
  if (plan.registry->find(Kind::problem, problem.name).traits.reads_data_option)
    problem.set("whiten", std::string("no"));

  Json config{{"problem", hash_bytes(dump_json(identify(Kind::problem, problem)))},
              {"network", json_of(parameters.current(""))},
              {"budget", plan.config["budget"]},
              {"trainer", identify(Kind::trainer, trainer_of(plan))}};
  for (const char* later : {"network", "from"}) config["network"].erase(later);
  config["budget"].erase("model_selection_cost");
  const auto is_limit = [](const Setting& setting) { return Budget::is_limit(setting.key); };
  if (plan.profile.evaluations == 0 && plan.budget.seconds == 0 && plan.budget.iterations() == 0 &&
      std::ranges::none_of(given(plan, "budget").settings, is_limit))
    config["budget"]["evaluations"] =
        static_cast<std::int64_t>(default_dense_evaluations(plan.facts));
  return hash_bytes(fmt::format("{} {}", hash_bytes(dump_json(config)), seed));
} catch (const InputError&) {
  return {};
}

}  // namespace brood::format_1

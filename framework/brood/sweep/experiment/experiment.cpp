#include "brood/sweep/experiment/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "brood/plugins/crash_context.hpp"
#include "brood/plugins/loader.hpp"
#include "brood/plugins/worker.hpp"
#include "brood/sweep/experiment/sections.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

std::string one_of(const Toml& value, const std::string& what,
                   const std::vector<std::string>& choices) {
  std::string text = value.text();
  if (std::ranges::count(choices, text) == 0)
    throw LineError(value.line, unknown_name(what, text, choices));
  return text;
}

/// A list of seeds, or a count of them from `first`.
std::vector<std::uint64_t> read_seeds(const Toml& value, std::uint64_t first) {
  constexpr std::size_t largest_seed = (std::size_t{1} << 53) - 1;  // JSON holds it exactly.
  std::vector<std::uint64_t> seeds;
  if (value.form != Toml::Form::list) {
    const std::size_t count = value.whole(1, largest_seed);
    if (count > most_trials)
      throw LineError(value.line, fmt::format("{} seeds are more than the limit of {} trials",
                                              count, most_trials));
    seeds.resize(count);
    std::iota(seeds.begin(), seeds.end(), first);
    return seeds;
  }
  if (value.parts.empty()) throw LineError(value.line, value.key + " lists no seeds");
  std::set<std::uint64_t> seen;
  for (const Toml& item : value.parts)
    if (const std::uint64_t seed = item.whole(0, largest_seed); seen.insert(seed).second)
      seeds.push_back(seed);
  return seeds;
}

std::vector<std::uint64_t> read_confirm_seeds(const Toml& value, std::vector<std::uint64_t> used) {
  // A round start leaves room to add tuning seeds without changing these.
  constexpr std::uint64_t block = 1000;
  std::ranges::sort(used);
  std::vector<std::uint64_t> seeds = read_seeds(value, (used.back() / block + 1) * block + 1);
  for (const std::uint64_t seed : seeds)
    if (std::ranges::binary_search(used, seed))
      throw LineError(value.line,
                      fmt::format("confirm_seeds must be fresh, but {} is among the seeds", seed));
  return seeds;
}

const SamplerType* sampler_named(const Toml& name) {
  std::vector<std::string> names;
  for (const SamplerType& type : sampler_types()) names.push_back(type.name);
  return &*std::ranges::find(sampler_types(), one_of(name, "sampler", names), &SamplerType::name);
}

SamplerSettings read_sampler(const Toml& value) {
  if (value.form != Toml::Form::table) return {.type = sampler_named(value)};
  value.allow_only({"name", "samples", "seed"}, "setting of the sampler");
  const Toml* name = value.find("name");
  if (name == nullptr) throw LineError(value.line, "the sampler needs a name");
  SamplerSettings sampler{.type = sampler_named(*name)};
  if (sampler.type->exhaustive && value.parts.size() > 1)
    throw LineError(value.line, "a grid runs every combination, and takes no samples or seed");
  if (const Toml* samples = value.find("samples")) sampler.samples = samples->whole(1, most_trials);
  if (const Toml* seed = value.find("seed")) sampler.seed = seed->whole(0, UINT32_MAX);
  return sampler;
}

void read_plugins(const Toml& file, Experiment& experiment, Registry& registry) {
  const Toml* plugins = file.find("plugins");
  for (const Toml& item : plugins != nullptr ? plugins->items() : std::span<const Toml>()) {
    const std::filesystem::path path = experiment.path.parent_path() / item.text();
    try {
      const CrashContext context("while loading " + path.string());
      load_plugin(registry, path);
    } catch (const InputError& error) {
      throw LineError(item.line, error.what());
    }
  }
  for (const Origin& plugin : plugins_in(registry)) experiment.plugins.push_back(plugin.path);
}

void check_keys(const Toml& file) {
  file.allow_only({"seeds", "budget", "sampler", "plugins", "confirm_seeds", "winners",
                   "keep_models", "problem", "trainer"},
                  "key");
  // A line added at the end of a TOML file belongs to its last section.
  for (const Toml& sections : file.parts)
    for (const Toml& section : sections.items())
      for (const char* key : {"seeds", "sampler", "plugins", "confirm_seeds", "keep_models"})
        if (const Toml* stray = section.find(key))
          throw LineError(stray->line,
                          stray->key + " must stand at the top of the file, before any section");
}

void read_content(const Toml& file, Experiment& experiment, Registry& registry) {
  constexpr int default_seeds = 10;
  check_keys(file);
  const Toml* seeds = file.find("seeds");
  experiment.seeds = read_seeds(seeds != nullptr ? *seeds : Toml{.scalar = default_seeds}, 1);
  if (const Toml* value = file.find("confirm_seeds"))
    experiment.confirm_seeds = read_confirm_seeds(*value, experiment.seeds);
  if (const Toml* value = file.find("sampler")) experiment.sampler = read_sampler(*value);
  if (const Toml* value = file.find("keep_models")) experiment.keep_models = value->flag();
  if (const Toml* value = file.find("winners")) {
    experiment.across_problems =
        one_of(*value, "winners", {"per_problem", "across_problems"}) == "across_problems";
    if (!experiment.tunes())
      throw LineError(value->line, "winners are chosen only with confirm_seeds or a race");
  }
  read_plugins(file, experiment, registry);

  const SpaceReader reader{registry, experiment.path.parent_path(),
                           experiment.sampler.type->exhaustive};
  experiment.problems = read_problems(file, reader);
  experiment.methods = read_methods(file, reader);
}

}  // namespace

const std::vector<std::string>& network_keys() {
  static const std::vector<std::string> keys = [] {
    NetworkSettings network;
    Parameters parameters;
    network.declare(parameters);
    return names_of(parameters);
  }();
  return keys;
}

InputError Experiment::error(std::size_t line, const std::string& message) const {
  return InputError(fmt::format("{}:{}: {}", path.string(), line, message));
}

Experiment read_experiment(const std::filesystem::path& path, Registry& registry,
                           const std::string& text) {
  Experiment experiment{.path = path, .text = text.empty() ? read_file(path, 4 * megabyte) : text};
  try {
    read_content(parse_toml(experiment.text), experiment, registry);
  } catch (const LineError& error) {
    throw InputError(path.string() + ":" + error.what());
  }
  return experiment;
}

}  // namespace brood::sweep

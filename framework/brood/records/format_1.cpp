#include "brood/records/format_1.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "brood/records/fields.hpp"

namespace brood::records {
namespace {

using NameSet = std::set<std::string, std::less<>>;

/// The built-in components of 0.1, by their key in a config.
const std::map<std::string, NameSet>& built_in() {
  static const std::map<std::string, NameSet> names{
      {"problem",
       {"acrobot", "cartpole", "double_pole", "mountain_car", "mountain_car_continuous",
        "multiplication", "pendulum", "sine", "spirals", "table", "xor"}},
      {"trainer",
       {"adam", "cma_es", "cosyne", "ga", "islands", "open_es", "random_search", "sep_cma_es",
        "sgd"}},
      {"trainer.selection",
       {"boltzmann", "leea", "lexicase", "random", "rank", "roulette", "sus", "tournament",
        "truncation"}},
      {"trainer.crossover",
       {"aligned", "blx", "centroid", "differential", "iso_line", "k_point", "layer", "neuron",
        "none", "one_point", "random_mate", "sbx", "uniform", "weighted"}},
      {"trainer.mutation",
       {"annealed", "cauchy", "gaussian", "gesmr", "gradient", "neuron", "none", "one_fifth",
        "polynomial", "probing", "reset", "safe", "samr", "uniform"}},
      {"trainer.elitism", {"age", "best", "crowding", "none", "plus", "retest", "steady_state"}}};
  return names;
}

void find_user_code(const Spec& component, const std::string& key, Record& record) {
  const auto known = built_in().find(key);
  if (known != built_in().end() && !component.name.empty() &&
      !known->second.contains(component.name))
    record.user_code.push_back(key);
  for (const Setting& setting : component.settings)
    if (const auto* inner = std::get_if<Spec>(&setting.value))
      find_user_code(*inner, key + "." + setting.key, record);
}

TrainerFamily family_of(const Spec& trainer) {
  if (trainer.name == "sgd" || trainer.name == "adam") return TrainerFamily::gradient;
  if (trainer.name.ends_with("_es") && built_in().at("trainer").contains(trainer.name))
    return TrainerFamily::strategy;
  // Also a plugin that is built on the GA's engine, which has these operators.
  const bool breeds = trainer.find("crossover") != nullptr || trainer.find("mutation") != nullptr;
  return breeds || trainer.name == "ga" ? TrainerFamily::genetic : TrainerFamily::other;
}

/// A table's split was redrawn by each seed, but for the rows of a separate test file.
void add_splits(const Json& table, DataSummary& data) {
  std::array shares{60.0, 20.0, 20.0};
  if (const Json& given = member(table, "split"); given.is_array() && given.size() == 3)
    given.get_to(shares);
  double rows = 0;
  read_member(data.other, "rows", rows);
  const Json& test_file = member(table, "test_data");
  data.resampled = !test_file.is_string() || test_file.get<std::string>().empty();
  if (!data.resampled) return;
  const double total = shares[0] + shares[1] + shares[2];
  std::array<std::size_t, 3>& splits = data.splits.emplace();
  for (std::size_t i = 0; i < 3; ++i) splits[i] = std::lround(rows * shares[i] / total);
}

}  // namespace

void upgrade_format_1(Record& record) {
  for (std::optional<Scores>* scores : {&record.train, &record.validation, &record.test})
    if (scores->has_value())
      for (Metric& metric : (*scores)->metrics)
        metric.direction = metric.name == "loss" || metric.name == "absolute_error"
                               ? Direction::lower
                               : Direction::higher;
  record.family = family_of(record.config.trainer);
  record.user_code.clear();
  find_user_code(record.config.problem, "problem", record);
  find_user_code(record.config.trainer, "trainer", record);
  if (record.data && !record.data->splits && record.config.problem.name == "table")
    add_splits(json_of(record.config.problem), *record.data);
}

}  // namespace brood::records

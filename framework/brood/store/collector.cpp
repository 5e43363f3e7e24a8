#include "brood/store/collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/records/fields.hpp"

namespace brood::store {
namespace {

using records::Record;

Level level_of(const Value& value) {
  const Json json = json_of(value);
  if (json.is_number()) return {fmt::format("{}", json.get<double>()), json.get<double>()};
  return {json.empty() ? "none" : to_text(value)};
}

/// A component's name goes under the component's own key, and its parameters below that.
void flatten(const Spec& spec, const std::string& key, Settings& settings) {
  if (!spec.name.empty()) settings[key.empty() ? "name" : key] = {spec.name};
  for (const Setting& setting : spec.settings) {
    const std::string inner = key.empty() ? setting.key : key + "." + setting.key;
    if (const auto* component = std::get_if<Spec>(&setting.value))
      flatten(*component, inner, settings);
    else
      settings[inner] = level_of(setting.value);
  }
}

Configuration configuration_of(const Record& record, const records::Names& names) {
  const records::Config& config = record.config;
  Configuration own{.label = names.label,
                    .method = names.method,
                    .variant = names.method,
                    .components = {config.trainer.name},
                    .stage = names.stage,
                    .family = record.family,
                    .focus = std::ranges::any_of(record.user_code, [](const std::string& key) {
                      return !key.starts_with("problem");
                    })};
  for (const auto& item : names.varied.items())
    own.varied[item.key()] = level_of(value_of(item.value()));
  for (const Setting& setting : config.trainer.settings)
    if (const auto* component = std::get_if<Spec>(&setting.value)) {
      own.components.insert(component->name);
      if (own.varied.contains(setting.key))
        own.variant += " " + setting.key + "=" + component->name;
    }
  if (config.network) flatten(*config.network, "network", own.settings);
  flatten(config.trainer, "trainer", own.settings);
  flatten(config.budget, "budget", own.settings);
  return own;
}

std::string source_of(const Spec& problem) {
  const Value* file = problem.find("data");
  const Value* target = problem.find("target");
  if (file == nullptr || target == nullptr) return to_text(problem);
  return to_text(*file) + '\n' + to_text(*target);
}

TestRows test_rows_of(const records::DataSummary& data) {
  auto splits = data.splits.value_or(std::array<std::size_t, 3>{});
  // Where rows come in groups, it is the groups that are independent.
  for (const Part part : {Part::train, Part::validation, Part::test})
    records::read_member(records::member(data.other, "groups"), name_of(part),
                         splits[static_cast<std::size_t>(part)]);
  const auto others = static_cast<double>(splits[0] + splits[1]);
  const auto test = static_cast<double>(splits[2]);
  if (!data.resampled || others == 0) return {TestRows::Source::fixed, test};
  return {TestRows::Source::resampled, others + test, test / others};
}

/// Only a trial that did not fail shows how its problem is scored.
void learn_metrics(const Record& record, ProblemResults& results) {
  const Measure& headline = results.headline = headline_of(record);
  results.validated = record.validation.has_value();
  results.loss_is_minus_return =
      headline.name == "return" && Measure{headline.part}.of(record) == -headline.of(record);
}

void add_other_metrics(const records::Scores& scores, ProblemResults& results,
                       Configuration& configuration) {
  for (const records::Metric& metric : scores.metrics) {
    if (metric.name == "loss" || metric.name == results.headline.name ||
        !std::isfinite(metric.value))
      continue;
    configuration.other_metrics[metric.name].push_back(metric.value);
    std::vector<Measure>& known = results.other_metrics;
    const auto place = std::ranges::lower_bound(known, metric.name, {}, &Measure::name);
    if (place == known.end() || place->name != metric.name)
      known.insert(place, {results.headline.part, metric.name, metric.direction});
  }
}

void learn_data(const records::DataSummary& data, ProblemResults& results) {
  results.notes.insert(data.notes.begin(), data.notes.end());
  if (const Json& task = records::member(data.other, "task"); task.is_string())
    results.settings["task"] = {task};
  // Groups of rows make the splits' sizes vary with the seed, so take the safest.
  const TestRows own = test_rows_of(data);
  if (own.overlap >= results.test_rows.overlap) results.test_rows = own;
}

/// Genes are floats, so a squared error cannot be told from 0 below about 1e-10 of where it began.
statistics::Precision loss_precision_of(const ProblemResults& problem) {
  std::vector<double> losses;
  bool has_curves = false;
  for (const Configuration& configuration : problem.configurations)
    for (const Trial& trial : configuration.trials) {
      losses.push_back(trial.score.train_loss);
      if (!trial.curve.loss.empty()) losses.push_back(trial.curve.loss.front());
      has_curves = has_curves || !trial.curve.loss.empty();
    }
  std::erase_if(losses, [](double loss) { return !std::isfinite(loss); });
  if (losses.empty() || !has_curves) return {.floor = 1e-10};
  const auto [low, high] = std::ranges::minmax(losses);
  return {.floor = 1e-10 * std::min(1.0, std::max(-low, high)), .span = high - low};
}

void finish_configuration(Configuration& configuration, const Measure& headline) {
  std::ranges::stable_sort(configuration.trials, {},
                           [](const Trial& own) { return own.score.seed; });
  for (Trial& trial : configuration.trials)
    if (trial.score.failed) trial.headline = headline.flip(worst_cost);
  configuration.standing = standing_of(column(configuration, &Trial::score));
}

void number_configurations(Results& results) {
  std::map<std::string, std::map<std::string, std::size_t, NaturalOrder>> numbers;
  for (const ProblemResults& problem : results.problems)
    for (const Configuration& own : problem.configurations) numbers[own.method][own.label];
  for (auto& [method, labels] : numbers)
    for (std::size_t next = 0; auto& [label, number] : labels) number = ++next;
  for (ProblemResults& problem : results.problems)
    for (Configuration& own : problem.configurations) own.number = numbers[own.method][own.label];
}

/// What a brief record lacks, and shares with all that use the same components.
struct Components {
  explicit Components(const Record& record)
      : trainer{record.config.trainer.name, {}}, user_code(record.user_code) {
    for (const Setting& setting : record.config.trainer.settings)
      if (const auto* component = std::get_if<Spec>(&setting.value))
        trainer.set(setting.key, Spec{component->name, {}});
  }

  Spec trainer;
  decltype(Record::user_code) user_code;
};

/// Series of one method use the same components if only numbers vary between them.
std::string components_key(const Series& series, const Json& names) {
  std::string key = series.problem + '\n' + series.method;
  for (const Json& value : names["varied"])
    if (value.is_string()) key += '\n' + value.get<std::string>();
  return key;
}

}  // namespace

void Collector::add(Record record) {
  const records::Names names = record.names.value_or(records::Names{});
  Problem& problem = problems_[names.problem];
  ProblemResults& results = problem.results;
  if (problem.configurations.empty()) {
    flatten(record.config.problem, "", results.settings);
    results.source = source_of(record.config.problem);
  }
  const auto [place, is_new] = problem.configurations.try_emplace({names.label, names.stage});
  Configuration& configuration = place->second;
  if (is_new) configuration = configuration_of(record, names);
  add_totals(record);

  Trial& trial = configuration.trials.emplace_back(
      Trial{.score = score_of(record), .cpu_seconds = record.cpu_seconds});
  results.solvable |= record.solvable || trial.score.solved();
  if (record.data) learn_data(*record.data, results);
  if (record.failed()) return;

  if (!std::exchange(problem.has_metric, true)) learn_metrics(record, results);
  trial.headline = results.headline.of(record);
  if (const auto& scores = record.scores(results.headline.part)) {
    add_other_metrics(*scores, results, configuration);
    if (scores->guessing) problem.guessing.push_back(*scores->guessing);
  }
  trial.improved = record.improved.value_or(true);
  trial.curve = std::move(record.curve);
  trial.curve.metrics.clear();

  // A run that the clock stopped records the evaluations that it reached as its budget.
  const auto limit = configuration.settings.find("budget.evaluations");
  const double own_limit = record.config.limit("evaluations");
  if (limit != configuration.settings.end() && own_limit > 0 && limit->second.number != own_limit)
    limit->second = {"set by the clock"};
}

void Collector::add_totals(const Record& record) {
  ++results_.trials;
  if (record.error) {
    ++results_.failed;
    ++results_.errors[record.error->substr(0, record.error->find('\n'))];
  }
  if (const records::Environment& machine = record.environment; !machine.version.empty()) {
    results_.environment["version"].insert(machine.version);
    results_.environment["cpu"].insert(machine.cpu);
    results_.environment["simd"].insert(machine.simd);
    results_.environment["threads"].insert(std::to_string(machine.threads));
  }
  results_.plugins.insert(record.config.plugins.begin(), record.config.plugins.end());
}

Results Collector::finish(std::vector<StudyInfo> experiments) && {
  for (auto& [name, problem] : problems_) {
    ProblemResults& results = results_.problems.emplace_back(std::move(problem.results));
    results.name = name;
    for (auto& [key, configuration] : problem.configurations) {
      finish_configuration(configuration, results.headline);
      for (const Trial& trial : configuration.trials) results_.cpu_seconds += trial.cpu_seconds;
      results.configurations.push_back(std::move(configuration));
    }
    std::ranges::stable_sort(results.configurations, NaturalOrder(), &Configuration::label);
    if (!problem.guessing.empty())
      results.guessing = statistics::interquartile_mean(problem.guessing);
    if (results.headline.part != Part::test) results.test_rows = {};
    results.loss_precision = loss_precision_of(results);
  }
  number_configurations(results_);
  std::ranges::sort(experiments, {},
                    [](const StudyInfo& own) { return std::tie(own.file_name, own.text); });
  results_.experiments = std::move(experiments);
  return std::move(results_);
}

Results collect(const std::vector<std::filesystem::path>& folders) {
  Collector collector;
  auto experiments =
      read_results(folders, [&](const Json& record) { collector.add(record.get<Record>()); });
  return std::move(collector).finish(std::move(experiments));
}

Results collect_briefly(const Study& study, Records& records) {
  const bool confirms = std::ranges::count(study.series, "confirm", &Series::stage) > 0;
  Collector collector;
  std::map<std::string, std::optional<Components>> components;
  for (const Series& series : study.series) {
    if (confirms && series.stage != "confirm") continue;
    const Json names = series.names();
    // Records are read whole until one that did not fail has shown how the problem is scored.
    std::optional<Components>& known = components[components_key(series, names)];
    for (const std::string& trial : series.trials) {
      Json json = known ? records.read_brief(trial) : records.read(trial);
      json.update(names);
      auto record = json.get<Record>();
      if (known) {
        record.config.trainer = known->trainer;
        record.user_code = known->user_code;
      } else if (!record.failed()) {
        known.emplace(record);
      }
      collector.add(std::move(record));
    }
  }
  return std::move(collector).finish({study.info});
}

}  // namespace brood::store

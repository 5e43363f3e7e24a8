// The record of a trial.

#include <cmath>
#include <utility>

#include "brood/run/trial.hpp"
#include "brood/system/files.hpp"
#include "brood/system/machine.hpp"

namespace brood {
namespace {

using records::Direction;

records::Scores scores_of(const Score& score, const Facts& facts) {
  records::Scores scores{.objective = score.objective_name, .guessing = score.guessing};
  const auto add = [&](const std::string& name, std::optional<double> value, Direction direction) {
    if (value && scores.find(name) == nullptr) scores.metrics.push_back({name, *value, direction});
  };
  add("loss", score.loss, Direction::lower);
  add("accuracy", score.accuracy, Direction::higher);
  add("r2", score.r2, Direction::higher);
  add("return", score.mean_return, Direction::higher);
  if (!score.objective_name.empty())
    add(score.objective_name, score.objective,
        score.objective_is_error ? Direction::lower : Direction::higher);
  if (facts.noisy) add("episodes", score.episodes, Direction::none);
  if (score.infinite_episodes > 0) {
    add("infinite_episodes", score.infinite_episodes, Direction::lower);
    add("finite_loss", score.finite_loss, Direction::lower);
  }
  for (std::size_t k = 0; k < facts.metrics.size(); ++k) {
    const UserMetric::Role role = facts.metrics[k].role;
    add(facts.metrics[k].name, score.metrics[k],
        role == UserMetric::descriptor         ? Direction::none
        : role == UserMetric::higher_is_better ? Direction::higher
                                               : Direction::lower);
  }
  return scores;
}

}  // namespace

records::Record blank_record(const Plan& plan, std::uint64_t seed) {
  records::Record record{.config = plan.config.get<records::Config>(),
                         .seed = seed,
                         .family = plan.family,
                         .user_code = plan.sources.user_code,
                         .environment = {version(), cpu_name(), current_simd()}};
  record.config.seed = seed;
  return record;
}

records::Record Trial::record_of_effort() const {
  records::Record record = blank_record(plan_, session_.seed);
  record.environment.threads = options_.threads;
  record.evaluations = evaluator_.spent();
  record.selection_evaluations = selector_.cost();
  record.iterations = session_.iteration;
  record.seconds = wall_.seconds();
  record.cpu_seconds = cpu_.seconds();
  record.solvable = selector_.criterion().has_value();
  if (began_in_0_1_) record.other["began_in"] = "0.1";
  record.curve = selector_.curve().thinned(evaluator_.facts());
  if (const std::string summary = task_->summary(); !summary.empty())
    record.data = parse_json(summary, "the dataset's summary").get<records::DataSummary>();
  return record;
}

Outcome Trial::finish() {
  if (!started_) step();
  const bool reached_its_end = std::exchange(over_, true);
  selector_.conclude(*trainer_, evaluator_.spent(), cpu_.seconds());
  show_progress();

  Outcome outcome{
      .layout = task_->layout(), .weights = selector_.best(), .encoding = task_->encoding()};
  records::Record record = record_of_effort();
  for (const auto& [split, scores] : {std::pair(Split::train, &record.train),
                                      {Split::validation, &record.validation},
                                      {Split::test, &record.test}})
    if (task_->has(split))
      *scores = scores_of(selector_.final_score(split, record.evaluations), evaluator_.facts());
  record.solved_at = selector_.solved_at();
  record.improved = selector_.improved();
  record.fingerprint = hash_bytes({reinterpret_cast<const char*>(outcome.weights.data()),
                                   outcome.weights.size() * sizeof(float)});
  if (const std::uint64_t seed = plan_.data_seed(session_.seed); seed != record.seed) {
    if (!record.data) record.data.emplace();
    record.data->resampled = false;
    record.data->other["split_seed"] = seed;
  }
  if (plan_.budget.seconds > 0 || !reached_its_end) {  // the config must repeat the run anywhere
    const bool whole = record.evaluations == std::floor(record.evaluations);
    Spec& budget = record.config.budget;
    std::erase_if(budget.settings, [](const Setting& limit) { return limit.key == "seconds"; });
    budget.set("evaluations", whole ? Value(static_cast<std::int64_t>(record.evaluations))
                                    : Value(record.evaluations));
  }
  outcome.record = record;

  const Population population = trainer_->current_population();
  for (std::size_t i = 0; options_.keep_population && i < population.size(); ++i) {
    outcome.population.emplace_back(population[i].begin(), population[i].end());
    outcome.population_losses.push_back(population.exact_loss(i));
  }
  return outcome;
}

Json failed_record(const Plan& plan, std::uint64_t seed, const std::string& error) {
  records::Record record = blank_record(plan, seed);
  record.error = error;
  return record;
}

}  // namespace brood

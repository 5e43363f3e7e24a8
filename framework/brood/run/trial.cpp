#include "brood/run/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "brood/core/error.hpp"
#include "brood/core/heartbeat.hpp"
#include "brood/system/awake_clock.hpp"
#include "brood/system/cpu_clock.hpp"

namespace brood {

Trial::Trial(const Plan& plan, std::uint64_t seed, const RunOptions& options,
             std::function<double()> cpu_clock)
    : plan_(plan),
      options_(options),
      task_(plan.problem->open(plan.network, plan.data_seed(seed))),
      evaluator_(*task_, plan.facts, plan.network, plan.budget.evaluations, options.threads),
      trainer_(plan.registry->make<Trainer>(plan.trainer, evaluator_.facts())),
      session_{evaluator_, *plan.registry, seed},
      selector_(*task_, evaluator_.facts(), plan.budget, evaluator_.best_candidate()),
      wall_(plan.budget.seconds > 0 ? awake_seconds
                                    : [] { return clock_seconds(CLOCK_MONOTONIC); }),
      cpu_(std::move(cpu_clock)) {}

void Trial::step() {
  if (over_) throw InputError("the run is over; call finish()");
  if (awaits_scores_) throw InputError("the candidates of the last ask() still wait for tell()");
  const bool is_first = !started_;
  if (!within_iteration_) begin_iteration();
  is_first ? trainer_->start(session_) : trainer_->step(session_);
  end_iteration();
}

const Matrix& Trial::ask() {
  if (awaits_scores_) return asked_;
  if (over_) throw InputError("the run is over; call finish()");
  Optimizer& search = optimizer();
  if (!started_) {
    begin_iteration();
    search.begin(session_);
    if (!search.asks_again()) end_iteration();
  }
  if (!within_iteration_) begin_iteration();
  const auto write = [&](std::size_t first, std::span<Genes> group) {
    search.write(session_, first, group);
  };
  const Candidates candidates = search.ask(session_);
  evaluator_.write_out(candidates, write, asked_, scores_);
  awaits_scores_ = true;
  return asked_;
}

void Trial::tell(std::span<const double> losses, std::span<const double> metrics) {
  if (!awaits_scores_) throw InputError("tell() needs an ask() before it");
  const std::size_t count = asked_.rows();
  const std::size_t width = evaluator_.facts().metrics.size();
  if (losses.size() != count || metrics.size() != count * width)
    throw InputError(fmt::format(
        "ask() gave {} candidates, but tell() got {} losses{}", count, losses.size(),
        width + metrics.size() == 0
            ? ""
            : fmt::format(" and {} metrics, of which each has {}", metrics.size(), width)));
  for (std::size_t i = 0; i < count; ++i) {
    scores_.losses()[i] = losses[i];
    std::ranges::copy(metrics.subspan(i * width, width), scores_.metrics(i).begin());
    // The caller has one loss for each, so the problem has to supply those of several cases.
    const std::span<float> cases = scores_.cases(i);
    if (cases.size() == 1) cases[0] = static_cast<float>(losses[i]);
    if (cases.size() > 1) task_->loss(asked_[i], cases);
  }
  evaluator_.accept(asked_, scores_);
  awaits_scores_ = false;
  optimizer().tell(session_, scores_);
  if (!optimizer().asks_again()) end_iteration();
}

Optimizer& Trial::optimizer() const {
  if (Optimizer* found = trainer_->optimizer()) return *found;
  throw Unsuited(trainer_->title + " does not ask for candidates to be scored; call step()");
}

void Trial::begin_iteration() {
  within_iteration_ = true;
  spent_before_ = evaluator_.spent();
  if (std::exchange(started_, true)) {
    ++session_.iteration;
  } else if (plan_.start) {
    evaluator_.start_from(plan_.start->genomes);
    plan_.start->require_fit(task_->layout(), plan_.network.from);
    if (!plan_.facts.scored_by_caller) selector_.start_from(plan_.start->genomes.front());
  }
}

void Trial::end_iteration() {
  within_iteration_ = false;
  evaluator_.start_from({});
  const double spent = evaluator_.spent();
  if (spent > 0) heartbeat();
  if (spent == spent_before_ && session_.iteration > 0 && plan_.budget.iterations() == 0)
    throw Failure(trainer_->title + ": a step spent no evaluations, so the run would never end");
  largest_iteration_ = std::max(largest_iteration_, spent - spent_before_);
  selector_.observe(*trainer_, spent, evaluator_.take_work_share(),
                    [this] { return cpu_.seconds(); });
  decide_whether_over();
  if (!over_) show_progress();
}

void Trial::decide_whether_over() {
  const Budget& budget = plan_.budget;
  over_ = evaluator_.budget().exhausted() ||
          (budget.iterations() > 0 && session_.iteration >= budget.iterations()) ||
          (budget.seconds > 0 && wall_.seconds() >= budget.seconds) ||
          (selector_.solved_at() && (budget.stop_when_solved || selector_.criterion()->ends_run));
}

bool Trial::nears_limit() const {
  const double limit = plan_.budget.evaluations;
  return limit > 0 && !evaluator_.budget().has_limited() &&
         limit - evaluator_.spent() <= 3 * std::max(largest_iteration_, 1.0);
}

void Trial::show_progress() const {
  if (options_.observer) options_.observer(progress());
}

Progress Trial::progress() const {
  const Budget& budget = plan_.budget;
  const auto share = [](double used, double limit) { return limit > 0 ? used / limit : 0; };
  const double spent = evaluator_.spent();
  const double fraction = std::max(
      {share(spent, budget.evaluations), budget.seconds > 0 ? wall_.seconds() / budget.seconds : 0,
       share(static_cast<double>(session_.iteration), static_cast<double>(budget.iterations()))});
  const bool has_population = started_ && (session_.iteration > 0 || !within_iteration_);
  // The selector looks only at the end of a generation, and a caller may look after any tell().
  const BestCandidate& told = evaluator_.best_candidate();
  const bool shows_told = plan_.facts.scored_by_caller && told.found();
  return {.evaluations = spent,
          .iterations = session_.iteration,
          .fraction = over_ ? 1 : std::min(fraction, 1.0),
          .loss = shows_told ? told.loss : selector_.best_loss(),
          .best = shows_told ? ConstGenes(told.genes) : ConstGenes(selector_.best()),
          .population = has_population ? trainer_->current_population() : Population()};
}

void Trial::for_each_section(FunctionRef<void(const char*, FunctionRef<void(Archive&)>)> visit) {
  visit("clocks", [&](Archive& archive) { wall_.archive(archive), cpu_.archive(archive); });
  visit("origin", [&](Archive& archive) { archive(began_in_0_1_); });
  visit("evaluator", [&](Archive& archive) { evaluator_.archive(archive); });
  visit("model selection", [&](Archive& archive) { selector_.archive(archive); });
  visit("trainer", [&](Archive& archive) { trainer_->archive(archive); });
}

Checkpoint Trial::save() {
  if (!between_iterations()) throw InputError("a run can be saved only between generations");
  Checkpoint checkpoint{.trial = plan_.trial_id(session_.seed),
                        .evaluations = evaluator_.spent(),
                        .iterations = session_.iteration,
                        .seconds = wall_.seconds()};
  if (!evaluator_.budget().has_limited()) checkpoint.search = plan_.search_id(session_.seed);
  for_each_section([&](const char* name, FunctionRef<void(Archive&)> transfer) {
    Archive saving;
    transfer(saving);
    checkpoint.sections[name] = saving.bytes();
  });
  return checkpoint;
}

void Trial::restore(const Checkpoint& checkpoint) {
  started_ = true;
  if (checkpoint.format == 1) {
    restore_format_1(checkpoint);
  } else {
    Optimizer* search = trainer_->optimizer();
    search != nullptr ? search->begin(session_) : trainer_->start(session_);
    session_.iteration = checkpoint.iterations;
    for_each_section([&](const char* name, FunctionRef<void(Archive&)> transfer) {
      Archive restoring(checkpoint.sections.at(name));
      transfer(restoring);
    });
  }
  largest_iteration_ = evaluator_.spent() / static_cast<double>(session_.iteration + 1);
  decide_whether_over();
}

}  // namespace brood

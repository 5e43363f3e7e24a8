// Differential evolution (Storn and Price, 1997), with binomial crossover. Each member x gets a
// trial, which replaces it unless it is worse. The trial takes one gene, and each other with the
// chance `crossover_rate`, from a mutant. With distinct other members a, b and c, the mutant is
//
//   rand              c + F (a - b)
//   best              best + F (a - b)
//   current_to_best   x + F (best - x) + F (a - b)

#include <array>
#include <optional>

#include "brood/plugin.hpp"
#include "brood/trainers/genetic/pool.hpp"
#include "brood/trainers/strategies/strategy.hpp"

namespace {

using namespace brood;

class DifferentialEvolution {
 public:
  static constexpr bool yields_name = true;
  static constexpr auto family = TrainerFamily::strategy;

  void adapt(const Facts& facts) {
    const Defaults defaults = defaults_for(facts);
    batch_ = defaults.batch;
    restarts_ = defaults.restarts;
    scale_ = defaults.scale;
  }

  void declare(Parameters& parameters) {
    parameters.add("population", population_, {4, 1e7, true}, "individuals");
    declare_batch(parameters, batch_);
    parameters.add_choice("base", base_, {"rand", "best", "current_to_best"},
                          "the point that a difference of two members is added to");
    parameters.add("weight", weight_, {0, 2}, "the least factor F on that difference");
    parameters.add("dither", dither_, {0, 2},
                   "each generation draws F between weight and weight + dither");
    parameters.add("crossover_rate", crossover_rate_, {0, 1},
                   "the chance that a gene of a trial comes from the mutant");
    parameters.add("restarts", restarts_, "start afresh when the search is stuck");
  }

  TrainerProfile profile(const Facts&) const {
    return {.population = population_, .batch = batch_};
  }

  void start(Session& session) {
    const Facts& facts = session.evaluator.facts();
    session_ = &session;
    batches_change_ = facts_for_operators(facts, profile(facts)).batches_change();
    pool_.emplace(population_, population_, Pool::RowShape{facts.weights, 0, 0});
    survivors_.resize(population_);
    stall_ = StallWatch(usual_patience);
    phase_ = Phase::population;
  }

  Candidates ask(Session& session) {
    if (phase_ == Phase::between_generations) begin_generation(session);
    return {.count = population_,
            .batch = {batch_, session.iteration},
            .cost = phase_ == Phase::members ? 0 : costs::breeding(pool_->genes(0).size())};
  }

  Genes write(std::size_t i) {
    if (phase_ == Phase::trials) return make_trial(i);
    if (phase_ == Phase::population) {
      Random random = session_->random(Purpose::initialisation, i);
      session_->evaluator.initialise_member(pool_->genes(i), random, i);
    }
    return pool_->genes(i);
  }

  void tell(Session&, const Scores& scores) {
    if (phase_ == Phase::population) return take_population(scores);
    const bool are_trials = phase_ == Phase::trials;
    if (are_trials) scored_trials_ = scores.scored();
    for (std::size_t i = 0; i < scores.scored(); ++i)
      pool_->set_loss(are_trials ? population_ + i : i, scores.losses()[i]);
    // When batches change, a trial and its member must be compared on the same one.
    phase_ = are_trials && batches_change_ ? Phase::members : Phase::between_generations;
    if (phase_ == Phase::between_generations) choose_survivors();
  }

  bool asks_again() const { return phase_ != Phase::between_generations; }
  ConstGenes model() const { return pool_->genes(0); }
  Population current_population() const { return {pool_->member_storage(), 0, 0}; }

  void archive(Archive& archive) {
    phase_ = Phase::between_generations;
    archive(stall_);
    pool_->archive(archive);
  }

 private:
  enum class Phase { between_generations, population, trials, members };

  void begin_generation(const Session& session) {
    const bool restart =
        restarts_ && (stall_.stalled() ||
                      have_converged(pool_->genes(0), pool_->genes(population_ - 1), scale_));
    if (restart) stall_.restart();
    phase_ = restart ? Phase::population : Phase::trials;
    factor_ = session.random(Purpose::trainer).uniform(weight_, weight_ + dither_);
  }

  Genes make_trial(std::size_t member) const {
    Random random = session_->random(Purpose::mutation, member);
    std::array<std::size_t, 4> places{member, member, member, member};
    for (auto place = places.begin() + 1; place != places.end(); ++place)
      while (std::find(places.begin(), place, *place) != place) *place = random.below(population_);
    const ConstGenes own = pool_->genes(member), best = pool_->genes(0);
    const ConstGenes a = pool_->genes(places[1]), b = pool_->genes(places[2]);

    const Genes trial = pool_->genes(population_ + member);
    weighted_sum(trial, {{1, a}, {-1, b}});
    ConstGenes base = base_ == "rand" ? pool_->genes(places[3]) : best;
    if (base_ == "current_to_best") {
      weighted_sum(trial, {{1, trial}, {1, best}, {-1, own}});
      base = own;
    }
    weighted_sum(trial, {{factor_, trial}, {1, base}});

    const std::size_t certain = random.below(trial.size());
    const float certain_gene = trial[certain];
    random.blend(trial, own, trial, crossover_rate_);
    trial[certain] = certain_gene;
    session_->evaluator.facts().bounds.reflect(trial);
    return trial;
  }

  void take_population(const Scores& scores) {
    for (std::size_t i = 0; i < population_; ++i) {
      if (i >= scores.scored()) write(i);
      pool_->set_loss(i, scores.losses()[i]);
    }
    pool_->reset_ages();
    pool_->sort_members(population_);
    phase_ = Phase::between_generations;
  }

  void choose_survivors() {
    for (std::size_t i = 0; i < population_; ++i) {
      const bool replaced =
          i < scored_trials_ && !better(pool_->loss(i), pool_->loss(population_ + i));
      survivors_[i] = static_cast<Index>(replaced ? population_ + i : i);
    }
    pool_->keep(survivors_);
    // The best member can stand for long while the others still improve.
    stall_.note(pool_->loss(population_ / 2), 1);
  }

  std::size_t population_ = 30;
  std::size_t batch_ = 0;
  std::string base_ = "current_to_best";
  float weight_ = 0.5F;
  float dither_ = 0.5F;
  float crossover_rate_ = 0.9F;
  bool restarts_ = false;

  const Session* session_ = nullptr;
  float scale_ = 1;
  bool batches_change_ = false;
  std::optional<Pool> pool_;  ///< The members, and then their trials.
  StallWatch stall_{0};
  Phase phase_ = Phase::between_generations;
  float factor_ = 0;
  std::size_t scored_trials_ = 0;
  std::vector<Index> survivors_;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<DifferentialEvolution>("differential_evolution",
                                      "moves each member by a difference of two others");
}

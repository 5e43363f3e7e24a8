#include "brood/trainers/genetic/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "brood/core/vectors.hpp"

namespace brood {
namespace {

constexpr double no_loss = std::numeric_limits<double>::quiet_NaN();

Pool make_pool(const OperatorSet& operators, const Facts& facts) {
  const std::size_t children = operators.elitism().needs.children;
  return {facts.population,
          children == 0 ? facts.population : children,
          {.genes = facts.weights,
           .state = operators.individual_state(),
           .cases = operators.any_needs(&Needs::cases) ? facts.batch : 0,
           .is_lazy = operators.mutation().needs.family > 0 && !facts.is_vector()}};
}

}  // namespace

GeneticSearch::GeneticSearch(const EvolutionSettings& settings, const Session& session,
                             std::uint64_t seed, std::size_t first_member)
    : evaluator_(session.evaluator),
      facts_(facts_for_operators(evaluator_.facts(), settings.profile(evaluator_.facts()))),
      seed_(seed),
      first_member_(first_member),
      inheritance_(settings.inheritance),
      stall_(static_cast<double>(settings.patience)),
      operators_(settings, session.registry, facts_),
      pool_(make_pool(operators_, facts_)),
      centre_(settings, facts_, operators_.any_needs(&Needs::mean_of_parents),
              operators_.crossover().needs.mean_of_parents),
      first_state_(operators_.individual_state()),
      selected_(pool_.children() * operators_.crossover().needs.parents),
      ranking_(pool_.children()),
      survivors_(pool_.members()),
      marks_(pool_.members()),
      parent_losses_(pool_.children()),
      rounded_parent_losses_(pool_.children()) {
  asked_.reserve(pool_.members());
  operators_.start(facts_, first_state_);
}

Candidates GeneticSearch::ask(std::uint64_t number) {
  number_ = number;
  if (phase_ == Phase::between_generations) begin_generation();
  if (phase_ == Phase::population) begin_population();
  Candidates candidates{asked_.size(), batch(), !pool_.cases(0).empty()};
  if (phase_ == Phase::population) candidates.count = pool_.members();
  if (phase_ == Phase::children) {
    candidates.count = pool_.children();
    candidates.cost = costs::breeding(facts_.weights);
    candidates.extra_calls =
        operators_.crossover().needs.extra_calls + operators_.mutation().needs.extra_calls;
  }
  if (is_described_ && (phase_ == Phase::children || phase_ == Phase::population))
    candidates.low_rank = &factors_[latest_];
  return candidates;
}

Candidates GeneticSearch::ask_members(std::span<const Index> places) {
  asked_.assign(places.begin(), places.end());
  phase_ = Phase::members;
  return ask(number_);
}

void GeneticSearch::tell(const Scores& scores) {
  const Phase told = std::exchange(phase_, Phase::between_generations);
  if (told == Phase::population) return take_population(scores);
  if (told == Phase::members) {
    for (std::size_t i = 0; i < scores.size(); ++i) take_score(asked_[i], scores, i, no_loss);
    pool_.sort_members(pool_.members());
    return;
  }
  told == Phase::children ? take_children(scores) : take_parents(scores);
  if (told == Phase::children && facts_.batches_change()) {
    list_stale_parents();
    phase_ = Phase::parents;
  } else {
    end_generation();
  }
}

void GeneticSearch::begin_generation() {
  if (stall_.stalled()) {
    stall_.restart();
    operators_.start(facts_, first_state_);
    phase_ = Phase::population;
    return;
  }
  evaluator_.draw_batch(batch().size, batch().number);  // for operators that use the evaluator
  select();
  if (operators_.mutation().needs.family > 0) pool_.write_out_others(factors_[latest_]);
  centre_.update(view(operators_.selection()), pool_);
  for (OperatorSlot& slot : std::span(operators_).subspan(1)) before_breeding(slot);
  crossing_.emplace(view(operators_.crossover()));
  mutating_.emplace(view(operators_.mutation()));
  phase_ = Phase::children;
  is_described_ = false;
  if (operators_.mutation().needs.whole_generation) return mutate_whole_generation();
  if (operators_.mutation().needs.family == 0) return;

  const ConstGenes base = common_base();
  LowRankChildren& children = draw_factors(*mutating_, pool_.children());
  is_described_ = !base.empty();
  if (!is_described_) return;
  centre_.describe(base, children);
  pool_.describe(pool_.members(), children);
  for (std::size_t child = 0; !first_state_.empty() && child < pool_.children(); ++child)
    inherit_state(child);
}

void GeneticSearch::end_generation() {
  compare_with_parents();
  for (OperatorSlot& slot : operators_) after_scoring(slot);
  choose_survivors();
  stall_.note(pool_.loss(0), static_cast<double>(pool_.children()) / facts_.population);
  has_bred_ = true;
}

void GeneticSearch::take_population(const Scores& scores) {
  for (std::size_t place = 0; place < scores.size(); ++place) {
    if (place >= scores.scored() && !is_described_) write_member(place);
    take_score(place, scores, place, no_loss);
  }
  has_bred_ = false;
  centre_.reset();
  pool_.reset_ages();
  pool_.sort_members(pool_.members());
}

void GeneticSearch::select() {
  OperatorSlot& slot = operators_.front();
  has_selected_ = false;
  before_breeding(slot);
  slot.call<Selection>([&](const Selection& selection) {
    Random random(seed_, slot.purpose, number_);
    selection.select(view(slot), selected_, random);
    if (*std::ranges::max_element(selected_) >= pool_.members())
      throw Failure("selected a parent that is not in the population");
  });
  has_selected_ = true;
}

void GeneticSearch::before_breeding(OperatorSlot& slot) {
  Random random = hook_random(slot, 0);
  slot.call([&](const Operator& each) { each.before(view(slot), slot.run_state, random); });
}

void GeneticSearch::take_children(const Scores& scores) {
  for (std::size_t child = 0; child < scores.size(); ++child) {
    const std::size_t place = pool_.members() + child;
    const std::span<const Index> parents = crossing_->parents_of(child);
    if (child >= scores.scored() && !is_described_) {  // the budget has ended; a copy stands in
      inherit_state(child);
      std::ranges::copy(crossing_->population[parents[0]], pool_.blank_genes(place).begin());
    }
    double inherited = 0;
    if (inheritance_ > 0)
      for (const Index parent : parents) inherited += pool_.loss(parent) / parents.size();
    take_score(place, scores, child, inherited);
  }
}

void GeneticSearch::take_score(std::size_t place, const Scores& scores, std::size_t i,
                               double inherited) {
  const double loss = scores.losses()[i];
  const bool inherits = inheritance_ > 0 && std::isfinite(inherited) && std::isfinite(loss);
  pool_.set_loss(place, inherits ? std::lerp(loss, inherited, inheritance_) : loss);
  if (!scores.cases(i).empty()) std::ranges::copy(scores.cases(i), pool_.cases(place).begin());
}

/// No parent keeps a lucky score: those that can survive, and those that an operator wants to
/// compare with their children, are scored on the children's batch.
void GeneticSearch::list_stale_parents() {
  const std::size_t contenders = std::min(operators_.elitism().needs.contenders, pool_.members());
  asked_.resize(contenders);
  std::iota(asked_.begin(), asked_.end(), 0);
  if (!operators_.any_needs(&Needs::comparable_parents)) return;
  std::ranges::fill(marks_, 0);
  for (const Index parent : selected_) marks_[parent] = 1;
  for (Index place = contenders; place < marks_.size(); ++place)
    if (marks_[place] != 0) asked_.push_back(place);
}

void GeneticSearch::take_parents(const Scores& scores) {
  for (std::size_t i = 0; i < scores.scored(); ++i)
    take_score(asked_[i], scores, i, pool_.loss(asked_[i]));
  const std::size_t contenders = std::min(operators_.elitism().needs.contenders, pool_.members());
  if (contenders < 2) return;
  const std::span<const Index> old_places = pool_.sort_members(contenders);
  std::vector<Index>& new_places = marks_;
  std::iota(new_places.begin(), new_places.end(), 0);
  for (std::size_t place = 0; place < contenders; ++place) new_places[old_places[place]] = place;
  for (Index& parent : selected_) parent = new_places[parent];
}

void GeneticSearch::compare_with_parents() {
  const std::span<const double> losses = pool_.child_storage().exact_losses;
  const std::size_t parents = selected_.size() / losses.size();
  for (std::size_t child = 0; child < losses.size(); ++child) {
    const std::span<const Index> own = std::span(selected_).subspan(child * parents, parents);
    double best = std::numeric_limits<double>::infinity();
    for (const Index parent : own) best = std::min(best, pool_.loss(parent));  // which skips NaN
    if (std::isinf(best) &&
        std::ranges::all_of(own, [&](Index i) { return std::isnan(pool_.loss(i)); }))
      best = no_loss;
    parent_losses_[child] = best;
    rounded_parent_losses_[child] = static_cast<float>(best);
    successes_ += losses[child] < best ? 1 : 0;
  }
  births_ += losses.size();
  rank_losses(losses, ranking_);
}

void GeneticSearch::after_scoring(OperatorSlot& slot) {
  Random random = hook_random(slot, 1);
  const bool retests = facts_.batches_change() && slot.needs.retest_batch > 0;
  constexpr std::uint64_t first_retest_batch = std::uint64_t{1} << 39;  // past any generation's
  if (retests) evaluator_.draw_batch(slot.needs.retest_batch, first_retest_batch + number_);
  slot.call([&](const Operator& each) {
    each.after(view(slot), offspring(slot), slot.run_state, random);
  });
  if (retests) evaluator_.draw_batch(batch().size, batch().number);
}

void GeneticSearch::choose_survivors() {
  const OperatorSlot& slot = operators_.elitism();
  slot.call<Elitism>([&](const Elitism& elitism) {
    Random random(seed_, slot.purpose, number_);
    elitism.survive(view(slot), offspring(slot), survivors_, random);
    if (!pool_.keep(survivors_, ranking_))
      throw Failure("its survivors are not distinct individuals");
  });
}

Generation GeneticSearch::view(const OperatorSlot& slot) const {
  return {.evaluator = evaluator_,
          .layout = evaluator_.layout(),
          .population = {pool_.member_storage(), pool_.state_offset() + slot.state_offset,
                         slot.needs.individual_state},
          .state = slot.run_state,
          .number = number_,
          .children = pool_.children(),
          .parents_per_child = operators_.crossover().needs.parents,
          .selected = has_selected_ ? selected_ : std::span<const Index>(),
          .seed = seed_,
          .purpose = slot.purpose,
          .mean_of_parents = has_selected_ ? centre_.point() : ConstGenes()};
}

Offspring GeneticSearch::offspring(const OperatorSlot& slot) const {
  return {{pool_.child_storage(), pool_.state_offset() + slot.state_offset,
           slot.needs.individual_state},
          ranking_,
          parent_losses_,
          rounded_parent_losses_};
}

/// Streams 0 to 2^32 - 1 belong to the children; `before` and `after` use the next two.
Random GeneticSearch::hook_random(const OperatorSlot& slot, int hook) const {
  return {seed_, slot.purpose, number_, (std::uint64_t{1} << 32) + hook};
}

ConstGenes GeneticSearch::model() const {
  for (const OperatorSlot& slot : operators_)
    if (slot.needs.offers_model && has_bred_) return {slot.run_state.data(), facts_.weights};
  return centre_.average().empty() ? current_population()[0] : centre_.average();
}

Diagnostics GeneticSearch::diagnostics() {
  // A few pairs from across the ranks estimate the spread at a cost that ignores the population.
  const std::size_t half = pool_.members() / 2;
  const std::size_t pairs = std::min<std::size_t>(half, 4);
  const Population members = current_population();
  double total = 0;
  for (std::size_t i = 0; i < pairs; ++i)
    total += squared_distance(members[i * half / pairs], members[i * half / pairs + half]);
  Diagnostics result{static_cast<float>(std::sqrt(total / (pairs * facts_.weights)))};
  if (births_ > 0) result.success = static_cast<float>(successes_) / static_cast<float>(births_);
  births_ = successes_ = 0;
  return result;
}

void GeneticSearch::archive(Archive& archive) {
  phase_ = Phase::between_generations;
  archive(has_bred_, stall_, births_, successes_);
  if (operators_.mutation().needs.family > 0) {
    if (!archive.restoring()) pool_.write_out_others(factors_[latest_]);
    factors_[latest_].archive(archive, evaluator_.layout());
  }
  pool_.archive(archive, factors_[latest_]);
  centre_.archive(archive);
  for (OperatorSlot& slot : operators_) archive.floats(slot.run_state);
}

}  // namespace brood

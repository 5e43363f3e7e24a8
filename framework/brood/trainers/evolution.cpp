#include "brood/trainers/evolution.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "brood/core/error.hpp"
#include "brood/core/vectors.hpp"

namespace brood {
namespace {

constexpr float broken = std::numeric_limits<float>::quiet_NaN();

/// Makes the call, and puts the operator's name on anything that it throws.
template <class Call>
void blame(const Component& component, const Call& call) {
  try {
    call();
  } catch (const std::exception& error) {
    throw Failure(component.title + ": " + error.what());
  } catch (...) {
    throw Failure(component.title + ": threw something that is not a std::exception");
  }
}

}  // namespace

void Evolution::step(std::uint64_t number) {
  number_ = number;
  evaluator_.draw_batch(facts_.batch, facts_.batches_change() ? number : 0);
  if (stall_.stalled()) {
    stall_.restart();
    return populate();
  }
  select();
  for (Part& each : std::span(parts_).subspan(1)) before_breeding(each);
  breed_and_score();
  if (facts_.batches_change()) score_parents_again();
  compare_with_parents();
  for (Part& each : parts_) after_scoring(each);
  choose_survivors();
  stall_.note(pool_.loss(0), static_cast<double>(pool_.children()) / facts_.population);
  has_bred_ = true;
}

void Evolution::select() {
  Part& selection = parts_.front();
  has_selected_ = false;
  before_breeding(selection);
  blame(*selection.component, [&] {
    Random random(seed_, selection.purpose, number_);
    static_cast<const Selection&>(*selection.component).select(view(selection), selected_, random);
    if (*std::ranges::max_element(selected_) >= pool_.members())
      throw Failure("selected a parent that is not in the population");
  });
  has_selected_ = true;
}

void Evolution::before_breeding(Part& each) {
  Random random = serial_random(each, 0);
  blame(*each.component, [&] { each.component->before(view(each), each.state, random); });
}

/// A group of children is scored by the task that bred it, while it is in cache.
void Evolution::breed_and_score() {
  const Part& crossover = part(Kind::crossover);
  const Part& mutation = part(Kind::mutation);
  const Generation crossing = view(crossover);
  const Generation mutating = view(mutation);
  const double calls = 1 + crossover.needs.extra_calls + mutation.needs.extra_calls;
  const auto affordable = std::min<std::size_t>(
      pool_.children(),
      std::ceil(evaluator_.affordable(std::ceil(pool_.children() * calls)) / calls));
  const std::size_t first = pool_.members();
  const auto breed = [&](std::size_t child) {
    if (child + 1 < affordable) pool_.prefetch(first + child + 1);
    const Genes genes = pool_.genes(first + child);
    const std::span<float> state = pool_.state(first + child);
    if (!state.empty())
      std::ranges::copy(pool_.state(crossing.parents_of(child)[0]), state.begin());
    const auto own = [&](const Part& of) {
      return state.subspan(of.state_offset, of.needs.individual_state);
    };
    blame(*crossover.component, [&] {
      Random random = crossing.random(child);
      static_cast<const Crossover&>(*crossover.component)
          .cross({crossing, child, own(crossover)}, genes, random);
    });
    blame(*mutation.component, [&] {
      Random random = mutating.random(child);
      static_cast<const Mutation&>(*mutation.component)
          .mutate({mutating, child, own(mutation)}, genes, random);
    });
  };

  constexpr std::size_t of_a_child = 8000, of_a_gene = 16;  // in multiply-adds
  const std::size_t cost = calls * evaluator_.loss_cost() + of_a_child + of_a_gene * facts_.weights;
  evaluator_.for_each_group(affordable, cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t child = begin; child < end; ++child) breed(child);
    score_group(begin, end, [&](std::size_t child) { return first + child; });
    for (std::size_t child = begin; inheritance_ > 0 && child < end; ++child) {
      const std::span<const Index> parents = crossing.parents_of(child);
      float inherited = 0;
      for (const Index parent : parents) inherited += pool_.loss(parent) / parents.size();
      inherit(first + child, inherited);
    }
  });

  // Where the budget ends inside this generation, the other children are unscored copies.
  for (std::size_t child = affordable; child < pool_.children(); ++child) {
    const Index parent = crossing.parents_of(child)[0];
    std::ranges::copy(pool_.state(parent), pool_.state(first + child).begin());
    std::ranges::copy(pool_.genes(parent), pool_.genes(first + child).begin());
    leave_unscored(first + child);
  }
}

template <class Place>
void Evolution::score_group(std::size_t begin, std::size_t end, const Place& place) {
  std::array<LossRequest, largest_group> group;
  for (std::size_t i = begin; i < end; ++i)
    group[i - begin] = {pool_.genes(place(i)), pool_.cases(place(i))};
  evaluator_.score(std::span(group).first(end - begin));
  for (std::size_t i = begin; i < end; ++i) pool_.loss(place(i)) = group[i - begin].loss;
}

void Evolution::score(std::size_t place) {
  pool_.loss(place) = evaluator_.loss(pool_.genes(place), pool_.cases(place));
}

void Evolution::leave_unscored(std::size_t place) {
  std::ranges::fill(pool_.cases(place), broken);
  pool_.loss(place) = broken;
}

void Evolution::inherit(std::size_t place, float loss) {
  if (!std::isnan(loss)) pool_.loss(place) = std::lerp(pool_.loss(place), loss, inheritance_);
}

/// No parent keeps a lucky score: those that can survive, and those that an operator wants to
/// compare with their children, are scored on the children's batch.
void Evolution::score_parents_again() {
  const std::size_t contenders = std::min(part(Kind::elitism).needs.contenders, pool_.members());
  std::ranges::fill(places_, 0);
  std::fill_n(places_.begin(), contenders, 1);
  if (std::ranges::any_of(parts_, [](const Part& each) { return each.needs.comparable_parents; }))
    for (const Index parent : selected_) places_[parent] = 1;
  std::size_t count = 0;
  for (std::size_t place = 0; place < places_.size(); ++place)
    if (places_[place] != 0) places_[count++] = place;

  evaluator_.for_each_group(evaluator_.affordable(count), evaluator_.loss_cost(),
                            [&](std::size_t begin, std::size_t end) {
                              std::array<float, largest_group> old{};
                              for (std::size_t i = begin; i < end; ++i)
                                old[i - begin] = pool_.loss(places_[i]);
                              score_group(begin, end, [&](std::size_t i) { return places_[i]; });
                              for (std::size_t i = begin; inheritance_ > 0 && i < end; ++i)
                                inherit(places_[i], old[i - begin]);
                            });

  const std::span<const Index> old_places = pool_.sort_members(contenders);
  std::iota(places_.begin(), places_.end(), 0);
  for (std::size_t place = 0; place < contenders; ++place) places_[old_places[place]] = place;
  for (Index& parent : selected_) parent = places_[parent];
}

void Evolution::compare_with_parents() {
  const std::span<const float> losses = pool_.child_storage().losses;
  const std::size_t parents = selected_.size() / losses.size();
  for (std::size_t child = 0; child < losses.size(); ++child) {
    float best = std::numeric_limits<float>::infinity();  // std::min passes over NaN
    for (std::size_t k = 0; k < parents; ++k)
      best = std::min(best, pool_.loss(selected_[child * parents + k]));
    parent_losses_[child] = std::isinf(best) ? broken : best;
    successes_ += losses[child] < best ? 1 : 0;
  }
  births_ += losses.size();
  rank_losses(losses, ranking_);
}

void Evolution::after_scoring(Part& each) {
  Random random = serial_random(each, 1);
  const bool retests = facts_.batches_change() && each.needs.retest_batch > 0;
  constexpr std::uint64_t past_every_generation = std::uint64_t{1} << 39;
  if (retests) evaluator_.draw_batch(each.needs.retest_batch, past_every_generation + number_);
  blame(*each.component,
        [&] { each.component->after(view(each), offspring(each), each.state, random); });
  if (retests) evaluator_.draw_batch(facts_.batch, number_);
}

void Evolution::choose_survivors() {
  const Part& elitism = part(Kind::elitism);
  blame(*elitism.component, [&] {
    Random random(seed_, elitism.purpose, number_);
    static_cast<const Elitism&>(*elitism.component)
        .survive(view(elitism), offspring(elitism), survivors_, random);
    if (!pool_.keep(survivors_, ranking_))
      throw Failure("its survivors are not distinct individuals");
  });
}

Generation Evolution::view(const Part& of) const {
  return {.evaluator = evaluator_,
          .layout = evaluator_.layout(),
          .population = {pool_.member_storage(), facts_.weights + of.state_offset,
                         of.needs.individual_state},
          .state = of.state,
          .number = number_,
          .children = pool_.children(),
          .parents_per_child = part(Kind::crossover).needs.parents,
          .selected = has_selected_ ? selected_ : std::span<const Index>(),
          .seed = seed_,
          .purpose = of.purpose};
}

Offspring Evolution::offspring(const Part& of) const {
  return {{pool_.child_storage(), facts_.weights + of.state_offset, of.needs.individual_state},
          ranking_,
          parent_losses_};
}

/// The serial calls' streams lie past every child's.
Random Evolution::serial_random(const Part& of, int call) const {
  return {seed_, of.purpose, number_, (std::uint64_t{1} << 32) + call};
}

Evolution::Evolution(const EvolutionSettings& settings, const Session& session, std::uint64_t seed)
    : evaluator_(session.evaluator),
      facts_(facts_for_operators(evaluator_.facts(), settings.profile(evaluator_.facts()))),
      seed_(seed),
      inheritance_(settings.inheritance),
      stall_(static_cast<double>(settings.patience)),
      parts_(make_parts(settings, session, facts_)),
      pool_(make_pool()),
      selected_(pool_.children() * part(Kind::crossover).needs.parents),
      ranking_(pool_.children()),
      survivors_(pool_.members()),
      places_(pool_.members()),
      parent_losses_(pool_.children()) {
  evaluator_.draw_batch(facts_.batch, 0);
  populate();
}

/// Starts the operators afresh, on a population of new networks.
void Evolution::populate() {
  has_bred_ = false;
  pool_.reset_ages();
  std::vector<float> first_state(pool_.state(0).size());
  for (Part& each : parts_)
    blame(*each.component, [&] {
      std::ranges::fill(each.state, 0);
      each.component->start(
          facts_, each.state,
          std::span(first_state).subspan(each.state_offset, each.needs.individual_state));
    });

  const std::size_t affordable = evaluator_.affordable(pool_.members());
  evaluator_.for_each_group(
      pool_.members(), evaluator_.loss_cost(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place) {
          Random random(seed_, Purpose::initialisation, number_, place);
          evaluator_.initialise(pool_.genes(place), random);
          std::ranges::copy(first_state, pool_.state(place).begin());
          leave_unscored(place);
        }
        score_group(begin, std::clamp(affordable, begin, end), std::identity());
      });
  pool_.sort_members(pool_.members());
}

Evolution::Parts Evolution::make_parts(const EvolutionSettings& settings, const Session& session,
                                       const Facts& facts) {
  std::size_t offset = 0;
  const auto make = [&](std::unique_ptr<Operator> component, Purpose purpose) {
    const Needs needs = component->needs(facts);
    if (needs.parents == 0) throw Failure(component->title + ": needs at least one parent");
    offset += needs.individual_state;
    return Part{std::move(component), needs, purpose, offset - needs.individual_state,
                Floats(needs.run_state)};
  };
  const Registry& registry = session.registry;
  return {make(registry.make<Selection>(settings.selection, facts), Purpose::selection),
          make(registry.make<Crossover>(settings.crossover, facts), Purpose::crossover),
          make(registry.make<Mutation>(settings.mutation, facts), Purpose::mutation),
          make(registry.make<Elitism>(settings.elitism, facts), Purpose::elitism)};
}

Pool Evolution::make_pool() const {
  const Part& last = parts_.back();
  const bool cases = std::ranges::any_of(parts_, [](const Part& each) { return each.needs.cases; });
  const std::size_t children = part(Kind::elitism).needs.children;
  return {facts_.population,
          children == 0 ? facts_.population : children,
          {.genes = facts_.weights,
           .state = last.state_offset + last.needs.individual_state,
           .cases = cases ? facts_.batch : 0}};
}

ConstGenes Evolution::model() const {
  for (const Part& each : parts_)
    if (each.needs.offers_model && has_bred_) return {each.state.data(), facts_.weights};
  return pool_.genes(0);
}

Diagnostics Evolution::diagnostics() {
  // A few pairs from across the ranks estimate the spread at a cost that ignores the population.
  const std::size_t half = pool_.members() / 2;
  const std::size_t pairs = std::min<std::size_t>(half, 4);
  double total = 0;
  for (std::size_t i = 0; i < pairs; ++i)
    total += squared_distance(pool_.genes(i * half / pairs), pool_.genes(i * half / pairs + half));
  Diagnostics result{static_cast<float>(std::sqrt(total / (pairs * facts_.weights)))};
  if (births_ > 0) result.success = static_cast<float>(successes_) / static_cast<float>(births_);
  births_ = successes_ = 0;
  return result;
}

void Evolution::archive(Archive& archive) {
  archive(has_bred_, stall_, births_, successes_);
  pool_.archive(archive);
  for (Part& each : parts_) archive.floats(each.state);
}

}  // namespace brood

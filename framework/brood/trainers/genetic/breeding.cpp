// The part of GeneticSearch that makes individuals: written out, or as low-rank factors.

#include <algorithm>

#include "brood/core/heartbeat.hpp"
#include "brood/core/memory_hints.hpp"
#include "brood/core/vectors.hpp"
#include "brood/sdk/scratch.hpp"
#include "brood/trainers/genetic/search.hpp"

namespace brood {
namespace {

void prefetch_factors(LowRankChildren& children, std::size_t index) {
  const Family family = children.family(index);
  const Genes neurons = family.all_neurons(0, family.size());
  prefetch_for_writing(family.inputs(0).data(),
                       family.rank() * children.input_factors().stride() / line_floats);
  prefetch_for_writing(neurons.data(), neurons.size() / line_floats);
}

}  // namespace

Genes GeneticSearch::write(std::size_t i) {
  if (phase_ != Phase::children && phase_ != Phase::population) return pool_.genes(asked_[i]);
  if (is_described_) {
    const std::size_t stride = round_up_to_line(facts_.weights);
    const Genes genes = scratch<GeneticSearch>(largest_group * stride)
                            .subspan(i % largest_group * stride, facts_.weights);
    factors_[latest_].write(i, genes);
    return genes;
  }
  if (phase_ == Phase::population) {
    write_member(i);
    return pool_.genes(i);
  }
  if (!operators_.mutation().needs.whole_generation) breed(i);
  return pool_.genes(pool_.members() + i);
}

/// Where children never take memory of their own, nor does a new population: it is one network with
/// the mutation's noise. A population that was saved is taken as it is.
void GeneticSearch::begin_population() {
  is_described_ =
      evaluator_.saved_members() <= 1 &&
      children_share_base(operators_.crossover().needs, operators_.mutation().needs, facts_);
  if (!is_described_) return;
  has_selected_ = false;
  const Generation first = view(operators_.mutation());
  LowRankChildren& members = draw_factors({.evaluator = evaluator_,
                                           .layout = first.layout,
                                           .state = first.state,
                                           .children = pool_.members(),
                                           .seed = seed_,
                                           .purpose = first.purpose},
                                          pool_.members());
  members.base.resize(facts_.weights);
  members.direction.clear();
  Random random(seed_, Purpose::initialisation, number_);
  evaluator_.initialise_member(members.base, random, first_member_);
  if (evaluator_.saved_members() == 0)
    weighted_sum(members.base, {{centre_.first_scale(), members.base}});
  pool_.describe(0, members);
  for (std::size_t place = 0; place < pool_.members(); ++place)
    std::ranges::copy(first_state_, pool_.state(place).begin());
}

void GeneticSearch::write_member(std::size_t place) {
  Random random(seed_, Purpose::initialisation, number_, place);
  evaluator_.initialise_member(pool_.blank_genes(place), random, first_member_ + place);
  std::ranges::copy(first_state_, pool_.state(place).begin());
}

LowRankChildren& GeneticSearch::draw_factors(const Generation& generation, std::size_t count) {
  const OperatorSlot& slot = operators_.mutation();
  latest_ = 1 - latest_;
  LowRankChildren& children = factors_[latest_];
  children.resize(evaluator_.layout(), count, slot.needs.family, slot.needs.rank);
  const bool is_shared = evaluator_.workers().threads > 1;
  evaluator_.for_each(children.families(), children.family_cost(), [&](std::size_t index) {
    if (is_shared && index + 1 < children.families()) prefetch_factors(children, index + 1);
    const Family family = children.family(index);
    Random random(seed_, slot.purpose, number_, index);
    slot.call<Mutation>([&](const Mutation& own) { own.perturb(generation, family, random); });
    if (centre_.limits_outliers()) children.measure_noise(family);
  });
  return children;
}

ConstGenes GeneticSearch::common_base() const {
  const Needs& crossover = operators_.crossover().needs;
  if (children_share_base(crossover, operators_.mutation().needs, facts_)) return centre_.point();
  const bool has_one_parent = crossover.child_is_parent && !facts_.is_vector() &&
                              std::ranges::count(selected_, selected_[0]) == std::ssize(selected_);
  return has_one_parent ? crossing_->population[selected_[0]] : ConstGenes();
}

void GeneticSearch::inherit_state(std::size_t child) {
  const std::span<float> state = pool_.state(pool_.members() + child);
  if (!state.empty())
    std::ranges::copy(pool_.state(crossing_->parents_of(child)[0]), state.begin());
}

Genes GeneticSearch::cross(std::size_t child) {
  const std::size_t place = pool_.members() + child;
  if (child + 1 < pool_.children()) pool_.prefetch(place + 1);
  const Genes genes = pool_.blank_genes(place);
  inherit_state(child);
  if (const OperatorSlot& slot = operators_.crossover();
      slot.needs.mean_of_parents && slot.needs.child_is_mean) {
    centre_.write(child, genes);
  } else {
    slot.call<Crossover>([&](const Crossover& crossover) {
      Random random = crossing_->random(child);
      crossover.cross({*crossing_, child, slot.part_of(pool_.state(place))}, genes, random);
    });
    centre_.move(child, genes);
  }
  return genes;
}

void GeneticSearch::breed(std::size_t child) {
  const Genes genes = cross(child);
  const OperatorSlot& slot = operators_.mutation();
  if (slot.needs.family > 0) {
    factors_[latest_].add_noise(child, genes);
  } else {
    slot.call<Mutation>([&](const Mutation& mutation) {
      Random random = mutating_->random(child);
      mutation.mutate({*mutating_, child, slot.part_of(pool_.state(pool_.members() + child))},
                      genes, random);
    });
  }
  heartbeat();
}

void GeneticSearch::mutate_whole_generation() {
  child_genes_.resize(pool_.children());
  evaluator_.for_each(child_genes_.size(), costs::breeding(facts_.weights),
                      [&](std::size_t child) { child_genes_[child] = cross(child); });
  operators_.mutation().call<Mutation>([&](const Mutation& mutation) {
    Random random = mutating_->random(0);
    mutation.mutate_all(*mutating_, child_genes_, random);
  });
}

}  // namespace brood

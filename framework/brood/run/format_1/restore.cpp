// Continues from a checkpoint of format 1.

#include <algorithm>
#include <array>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/model/model.hpp"
#include "brood/run/format_1/config.hpp"
#include "brood/run/trial.hpp"

namespace brood {
namespace {

using Genomes = std::vector<std::vector<float>>;

Needs needs_of(const Plan& plan, Kind kind, const Facts& facts) {
  const auto component =
      plan.registry->make(kind, spec_of(*plan.trainer.find(name_of(kind))), facts);
  return static_cast<const Operator&>(*component).needs(facts);
}

/// Each population was stored as 49 bytes of counters, then each member's loss, age, genes,
/// operators' state and case losses, and then the operators' run state. Islands start with the
/// number of the leader.
Genomes read_populations(std::string_view state, const Plan& plan, const Spec& trainer) {
  const Facts facts = format_1::operator_facts(plan, trainer);
  std::size_t floats = facts.weights;
  bool has_cases = false;
  for (const Kind kind : {Kind::selection, Kind::crossover, Kind::mutation, Kind::elitism}) {
    const Needs needs = needs_of(plan, kind, facts);
    floats += needs.individual_state;
    has_cases |= needs.cases;
  }
  std::vector<float> row(floats + (has_cases ? facts.batch : 0));

  const auto* islands = std::get_if<std::int64_t>(trainer.find("islands"));
  if (islands != nullptr) state.remove_prefix(std::min(state.size(), sizeof(std::uint64_t)));
  const std::size_t count = islands != nullptr ? *islands : 1;
  Genomes genomes;
  for (std::size_t island = 0; island < count; ++island) {
    Archive archive(state.substr(island * (state.size() / count)));
    std::array<char, 49> counters{};
    archive(counters);
    for (std::size_t member = 0; member < facts.population; ++member) {
      std::uint64_t loss_and_age = 0;
      archive(loss_and_age);
      archive.floats(row);
      const auto genes = std::span(row).first(facts.weights);
      if (std::ranges::all_of(genes, [](float gene) { return std::isfinite(gene); }))
        genomes.emplace_back(genes.begin(), genes.end());
    }
  }
  return genomes;
}

/// The plan's trainer, whose mutation starts at the step size that it had reached. The default one
/// kept that as its only run state.
Spec with_step_size(std::string_view state, const Plan& plan, const Spec& old) {
  Spec trainer = plan.trainer;
  Spec mutation = spec_of(*trainer.find("mutation"));
  if (spec_of(*old.find("mutation")).name != "probing" ||
      to_text(*mutation.find("adaptation")) == "0" || to_text(*trainer.find("patience")) != "never")
    return trainer;
  const Spec elitism = spec_of(*old.find("elitism"));
  const std::size_t after_it =
      elitism.name == "crowding"
          ? 0
          : needs_of(plan, Kind::elitism, format_1::operator_facts(plan, old)).run_state;
  float sigma = 0;
  Archive(state.substr(state.size() - std::min(state.size(), (after_it + 1) * sizeof sigma)))(
      sigma);
  if (sigma > 0 && sigma <= 1000) mutation.set("sigma", double{sigma});
  trainer.set("mutation", mutation);
  return trainer;
}

}  // namespace

void Trial::restore_format_1(const Checkpoint& checkpoint) {
  // Release 0.1 whitened no inputs, so its networks are changed to take whitened ones.
  const std::string encoding = task_->encoding();
  const Whitening undoing =
      encoding.empty() ? Whitening() : encoding_from_json(encoding).whitening.inverse();
  const auto adapt = [&](Genes genes) {
    if (genes.size() == task_->layout().size())
      undoing.fold_into(task_->layout().layers.front(), genes);
  };
  const bool steps_alone = trainer_->optimizer() == nullptr && !format_1::has_operators(plan_);
  const bool is_same_trainer = steps_alone && undoing.axes.empty();
  if (is_same_trainer) trainer_->start(session_);

  Archive archive(checkpoint.sections.at("all"));
  std::uint64_t iteration = 0;
  archive(iteration);
  wall_.archive(archive);
  cpu_.archive(archive);
  std::uint64_t passes = 0;
  Batch batch;
  archive(passes, batch);
  evaluator_.restore(passes, batch);
  selector_.restore_format_1(archive, adapt);

  if (is_same_trainer) {
    trainer_->archive(archive);
  } else {
    Genomes genomes(1);
    if (format_1::has_operators(plan_)) {
      const Spec old = format_1::trainer_of(plan_);
      genomes = read_populations(archive.unread(), plan_, old);
      trainer_ = plan_.registry->make<Trainer>(with_step_size(archive.unread(), plan_, old),
                                               evaluator_.facts());
    } else if (!steps_alone) {
      archive(genomes.front());  // an evolution strategy's mean
    }
    std::ranges::for_each(genomes, adapt);
    if (genomes.empty() || genomes.front().size() != evaluator_.facts().weights)
      genomes = {selector_.best()};
    evaluator_.start_from(genomes);
    trainer_->start(session_);
    evaluator_.start_from({});
  }
  session_.iteration = iteration;
  began_in_0_1_ = checkpoint.trial != plan_.trial_id(session_.seed);
}

}  // namespace brood

// The genetic algorithm: one GeneticSearch.

#include <optional>

#include "brood/plugin.hpp"
#include "brood/trainers/genetic/search.hpp"

namespace {

using namespace brood;

struct GeneticAlgorithm : EvolutionSettings {
  std::optional<GeneticSearch> search;

  void start(Session& session) { search.emplace(*this, session, session.seed); }
  Candidates ask(Session& session) { return search->ask(session.iteration); }
  Genes write(std::size_t i) { return search->write(i); }
  void tell(Session&, const Scores& scores) { search->tell(scores); }
  bool asks_again() const { return search->asks_again(); }

  ConstGenes model() const { return search->model(); }
  Population current_population() const { return search->current_population(); }
  Diagnostics diagnostics() { return search->diagnostics(); }
  void archive(Archive& archive) { search->archive(archive); }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<GeneticAlgorithm>("ga", "a genetic algorithm made of four operators");
}

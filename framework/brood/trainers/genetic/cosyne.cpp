// CoSyNE (Gomez, Schmidhuber and Miikkulainen, 2008), as Gomez's program CoSyNE 1.1 runs it. Of a
// population of 3m/2 networks the best m survive, and the best m/4 breed m/2 children. The other
// survivors are mutated too. Then the values of each weight are permuted among all m survivors, so
// that every network of the next generation is new.

#include <optional>

#include "brood/core/rounding.hpp"
#include "brood/plugin.hpp"
#include "brood/trainers/genetic/search.hpp"
#include "brood/trainers/strategies/strategy.hpp"

namespace {

using namespace brood;

struct Cosyne : EvolutionSettings {
  float shuffle = 1;

  void adapt(const Facts& facts) {
    EvolutionSettings::adapt(facts);
    use_operators_alone();
    const double weights = std::max<std::size_t>(facts.weights, 1);
    const double scale =
        DefaultStep{.rows = {0.01, 10}, .episodes = {0.3, 300}, .vector = 0.002}(facts);
    const double rate = std::min(0.3, 15 / weights);
    population = 30;
    selection = {"truncation"};
    crossover = {"one_point"};
    mutation = {"cauchy", {{"scale", to_digits(scale, 2)}, {"rate", to_digits(rate, 2)}}};
    elitism = {"steady_state"};
  }

  void declare(Parameters& parameters) {
    EvolutionSettings::declare(parameters);
    parameters.add("shuffle", shuffle, {0, 1},
                   "the share of the weights whose values are permuted among the survivors");
  }

  /// Unless told otherwise, the best sixth breeds, and its children replace the worst third.
  void prepare(const Facts&) {
    const auto suggest = [&](Spec& spec, const char* name, const char* key, std::size_t share) {
      if (spec.name == name && spec.find(key) == nullptr)
        spec.set(key, std::max<std::int64_t>(1, static_cast<std::int64_t>(population / share)));
    };
    suggest(selection, "truncation", "parents", 6);
    suggest(elitism, "steady_state", "children", 3);
  }

  void start(Session& session) {
    search.emplace(*this, session, session.seed);
    if (mutation.name != "cauchy") return;
    const Facts& facts = session.evaluator.facts();
    Spec cauchy;
    session.registry.make<Mutation>(mutation, facts_for_operators(facts, profile(facts)), &cauchy);
    noise_scale = static_cast<float>(std::get<double>(*cauchy.find("scale")));
    noise_rate = static_cast<float>(std::get<double>(*cauchy.find("rate")));
  }

  Candidates ask(Session& session) {
    if (!survivors_are_next) return search->ask(session.iteration);
    // When batches change, the search asks for the survivors by itself.
    const Candidates candidates = search->asks_again() ? search->ask(session.iteration)
                                                       : ask_for_survivors(session.evaluator);
    survivors.resize(session.evaluator.affordable(candidates.count));
    for (std::size_t i = 0; i < survivors.size(); ++i) survivors[i] = search->write(i);
    Random random = session.random(Purpose::trainer);
    mutate_survivors(session.evaluator.facts().bounds, random);
    permute_survivors(session.evaluator.facts().weights, random);
    return candidates;
  }
  Genes write(std::size_t i) { return search->write(i); }

  void tell(Session& session, const Scores& scores) {
    search->tell(scores);
    survivors_are_next = !survivors_are_next && session.iteration > 0;
  }
  bool asks_again() const { return survivors_are_next || search->asks_again(); }

  ConstGenes model() const { return search->model(); }
  Population current_population() const { return search->current_population(); }
  Diagnostics diagnostics() { return search->diagnostics(); }
  void archive(Archive& archive) { search->archive(archive); }

 private:
  /// Only as many as the budget can score, since they are about to change.
  Candidates ask_for_survivors(const Evaluator& evaluator) {
    const Population members = search->current_population();
    places.clear();
    for (Index place = 0; place < members.size(); ++place)
      if (members.age(place) > 0) places.push_back(place);
    places.resize(evaluator.affordable(places.size()));
    return search->ask_members(places);
  }

  void mutate_survivors(const Bounds& bounds, Random& random) const {
    if (noise_rate == 0) return;
    for (const Genes genes : std::span(survivors).subspan(survivors.size() / 4)) {
      const Genes noise = scratch<Cosyne>(genes.size());
      std::ranges::fill(noise, 0.0F);
      random.add_cauchy(noise, noise_scale, noise_rate);
      for (std::size_t i = 0; i < genes.size(); ++i) genes[i] += bounds.share(i) * noise[i];
    }
  }

  /// A Fisher-Yates shuffle of each chosen weight, all in step.
  void permute_survivors(std::size_t weights, Random& random) {
    chosen.clear();
    for (Index weight = 0; weight < weights; ++weight)
      if (shuffle == 1 || random.chance(shuffle)) chosen.push_back(weight);
    const std::span<std::uint32_t> bits = scratch<Cosyne, std::uint32_t>(chosen.size());
    for (std::size_t i = 1; i < survivors.size(); ++i) {
      random.fill_bits(bits);
      for (std::size_t k = 0; k < chosen.size(); ++k)
        std::swap(survivors[i][chosen[k]], survivors[Random::below(i + 1, bits[k])][chosen[k]]);
    }
  }

  std::optional<GeneticSearch> search;
  float noise_scale = 0, noise_rate = 0;  ///< The mutation's, if it is `cauchy`.
  bool survivors_are_next = false;
  std::vector<Genes> survivors;  ///< Best first.
  std::vector<Index> places, chosen;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Cosyne>("cosyne", "a genetic algorithm whose survivors trade single weights");
}

// CoSyNE: a genetic algorithm whose survivors trade weights. Each of a survivor's n weights is
// marked with probability 1 - u^(1/n), where u is its rank scaled from 0 (worst) to 1 (best), and
// the marked values of each weight are shuffled. Gomez, Schmidhuber and Miikkulainen, 2008.

#include <optional>

#include "brood/plugin.hpp"
#include "brood/trainers/genetic/search.hpp"
#include "brood/trainers/strategies/sampling_search.hpp"

namespace {

using namespace brood;

struct Cosyne : EvolutionSettings {
  float shuffle = 1;

  void adapt(const Facts& facts) {
    const bool smooth = facts.rows > 0;
    const double weights = std::max<std::size_t>(facts.weights, 1);
    const double rate = std::min(0.3, std::ceil(1e4 * 15 / weights) / 1e4);
    use_operators_alone();
    population = 20;
    batch = rival_batch(facts);
    selection = {"truncation"};
    crossover = {"one_point"};
    mutation = {"cauchy", {{"scale", smooth ? 0.02 : 0.4}, {"rate", rate}}};
    elitism = {"steady_state"};
  }

  void declare(Parameters& parameters) {
    EvolutionSettings::declare(parameters);
    parameters.add("shuffle", shuffle, {0, 1e9},
                   "s in the chance 1 - u^(s/n) that a weight is traded; 0 for none");
  }

  /// Unless told otherwise, the best quarter breeds, and its children replace the worse half.
  void prepare(const Facts&) {
    const auto suggest = [&](Spec& spec, const char* name, const char* key, std::size_t share) {
      if (spec.name == name && spec.find(key) == nullptr)
        spec.set(key, std::max<std::int64_t>(1, static_cast<std::int64_t>(population / share)));
    };
    suggest(selection, "truncation", "parents", 4);
    suggest(elitism, "steady_state", "children", 2);
  }

  void start(Session& session) {
    search.emplace(*this, session, session.seed);
    changed.reserve(population);
    marks.reserve(session.evaluator.facts().weights + 16 * population);
  }

  Candidates ask(Session& session) {
    return has_traded ? search->ask_members(changed) : search->ask(session.iteration);
  }
  Genes write(std::size_t i) { return search->write(i); }

  void tell(Session& session, const Scores& scores) {
    search->tell(scores);
    if (search->asks_again() || session.iteration == 0 || std::exchange(has_traded, false)) return;
    Pool& pool = search->pool();
    Random random = session.random(Purpose::trainer);
    mark(pool, session.evaluator.affordable(pool.members()), random);
    trade(pool, random);
    has_traded = true;
  }
  bool asks_again() const { return has_traded || search->asks_again(); }

  ConstGenes model() const { return search->model(); }
  Population current_population() const { return search->current_population(); }
  Diagnostics diagnostics() { return search->diagnostics(); }
  void archive(Archive& archive) { search->archive(archive); }

 private:
  struct Mark {
    Index gene, place;
  };

  /// Only the first `affordable` members, since a changed one must be scored again. The newborn
  /// have only just been scored, and are left alone.
  void mark(const Pool& pool, std::size_t affordable, Random& random) {
    const PopulationStorage members = pool.member_storage();
    marks.clear();
    for (Index place = 1; place < affordable; ++place) {
      if (members.ages[place] == 0) continue;
      const double standing = 1 - place / static_cast<double>(pool.members() - 1);
      const double chance = 1 - std::pow(standing, shuffle / static_cast<double>(members.genes));
      random.for_each_chosen(members.genes, chance, [&](std::size_t gene) {
        marks.push_back({static_cast<Index>(gene), place});
      });
    }
    std::ranges::sort(marks, {}, [](Mark each) { return std::pair(each.gene, each.place); });
  }

  /// A Fisher-Yates shuffle within each gene's marks.
  void trade(const Pool& pool, Random& random) {
    const std::span<char> touched = scratch<Cosyne, char>(pool.members());
    std::ranges::fill(touched, 0);
    for (std::size_t i = 0, first = 0; i < marks.size(); ++i) {
      if (marks[i].gene != marks[first].gene) first = i;
      if (i == first) continue;
      const Mark own = marks[i], other = marks[first + random.below(i - first + 1)];
      float& given = pool.genes(own.place)[own.gene];
      float& taken = pool.genes(other.place)[own.gene];
      if (given != taken) touched[own.place] = touched[other.place] = 1;
      std::swap(given, taken);
    }
    changed.clear();
    for (Index place = 0; place < touched.size(); ++place)
      if (touched[place] != 0) changed.push_back(place);
  }

  std::optional<GeneticSearch> search;
  bool has_traded = false;  ///< The changed members wait for their scores.
  std::vector<Mark> marks;
  std::vector<Index> changed;
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Cosyne>("cosyne", "a genetic algorithm whose survivors trade single weights");
}

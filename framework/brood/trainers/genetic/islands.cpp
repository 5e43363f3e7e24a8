// The island model: several genetic algorithms in a ring. Every `interval` generations each sends
// copies of its best to the next, where they replace the worst. Whitley, Rana and Heckendorn, 1999.

#include <deque>
#include <optional>
#include <utility>

#include "brood/plugin.hpp"
#include "brood/trainers/genetic/search.hpp"

namespace {

using namespace brood;

/// Copies of an island's best, and of what its operators had learned when they left.
class Migrants {
 public:
  void load(GeneticSearch& island, std::size_t migrants) {
    losses_.clear();
    floats_.clear();
    for (std::size_t place = 0; place < migrants; ++place)
      losses_.push_back(island.pool().loss(place));
    const auto take = [&](std::span<float> values) {
      floats_.insert(floats_.end(), values.begin(), values.end());
    };
    for_each_row(island.pool(), 0, take);
    for_each_run_state(island, take);
    centre_ = island.centre();
  }

  /// Momentum and adapted step sizes belong to the place that a population is in. So a migrant that
  /// beats every native brings its own.
  void unload(GeneticSearch& island) const {
    Pool& pool = island.pool();
    const std::size_t first = pool.members() - losses_.size();
    const bool leads = better(losses_.front(), pool.loss(0));
    for (std::size_t i = 0; i < losses_.size(); ++i) pool.set_loss(first + i, losses_[i]);
    auto give = [next = floats_.data()](std::span<float> values) mutable {
      std::copy_n(std::exchange(next, next + values.size()), values.size(), values.begin());
    };
    for_each_row(pool, first, give);
    if (leads) {
      for_each_run_state(island, give);
      island.centre() = *centre_;
    }
    pool.sort_members(pool.members());
  }

 private:
  template <class Visit>
  void for_each_row(const Pool& pool, std::size_t first, Visit& visit) const {
    for (std::size_t place = first; place < first + losses_.size(); ++place)
      for (const auto part : {pool.genes(place), pool.state(place), pool.cases(place)}) visit(part);
  }
  template <class Visit>
  static void for_each_run_state(GeneticSearch& island, Visit& visit) {
    for (const Kind kind : {Kind::selection, Kind::crossover, Kind::mutation, Kind::elitism})
      visit(island.run_state(kind));
  }

  std::vector<double> losses_;
  std::vector<float> floats_;
  std::optional<Centre> centre_;
};

struct Islands : EvolutionSettings {
  std::size_t islands = 4;
  std::size_t interval = 50;
  float migrants = 0.25F;

  void declare(Parameters& parameters) {
    parameters.add("islands", islands, {1, 1e4}, "populations, each with the settings below");
    parameters.add("interval", interval, {1, 1e9, true}, "generations between migrations")
        .zero_word = "never";
    parameters.add("migrants", migrants, {0, 1},
                   "the share of a population that is sent; at least one individual");
    EvolutionSettings::declare(parameters);
  }

  TrainerProfile profile(const Facts& facts) const {
    TrainerProfile whole = EvolutionSettings::profile(facts);
    whole.floats = static_cast<double>(islands) * (3 * static_cast<double>(population) + 8) *
                   static_cast<double>(round_up_to_line(facts.weights));
    return whole;
  }

  /// The first island is the `ga` of the same seed, until a migrant arrives.
  void start(Session& session) {
    Random random = session.random(Purpose::trainer);
    for (std::uint64_t seed = session.seed; ring.size() < islands;) {
      ring.emplace_back(*this, session, seed, ring.size() * population);
      seed = std::uint64_t{random.bits()} << 32;
      seed |= random.bits();
    }
    outgoing.resize(islands);
  }

  Candidates ask(Session& session) { return ring[turn].ask(session.iteration); }
  Genes write(std::size_t i) { return ring[turn].write(i); }

  void tell(Session& session, const Scores& scores) {
    ring[turn].tell(scores);
    if (ring[turn].asks_again()) return;
    const bool is_first = session.iteration == 0;
    if (++turn < islands && (is_first || session.evaluator.affordable(1) > 0)) return;
    const std::size_t stepped = std::exchange(turn, 0);
    choose_leader(stepped);
    if (!is_first && stepped == islands && islands > 1 && interval > 0 &&
        session.iteration % interval == 0)
      migrate();
  }
  bool asks_again() const { return turn > 0 || ring.front().asks_again(); }

  ConstGenes model() const { return ring[leader].model(); }
  Population current_population() const { return ring[leader].current_population(); }
  Diagnostics diagnostics() { return ring[leader].diagnostics(); }
  void archive(Archive& archive) {
    archive(leader);
    for (GeneticSearch& island : ring) island.archive(archive);
  }

 private:
  /// The islands of a generation share its batch, so their losses compare. A leader that the budget
  /// left out of it stays the leader.
  void choose_leader(std::size_t stepped) {
    if (leader >= stepped) return;
    for (std::size_t i = 0; i < stepped; ++i)
      if (better(ring[i].pool().loss(0), ring[leader].pool().loss(0))) leader = i;
  }

  void migrate() {
    const auto count = std::max<std::size_t>(1, migrants * static_cast<float>(population));
    for (std::size_t i = 0; i < islands; ++i) outgoing[i].load(ring[i], count);
    for (std::size_t i = 0; i < islands; ++i) outgoing[i].unload(ring[(i + 1) % islands]);
    choose_leader(islands);
  }

  std::deque<GeneticSearch> ring;
  std::vector<Migrants> outgoing;
  std::size_t leader = 0;
  std::size_t turn = 0;  ///< The island that is being asked.
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Islands>("islands", "several genetic algorithms in a ring, with migration");
}

// Random search: every network is a fresh draw, made as the run's `init` setting says, and the best
// is kept. It is the control that any search must beat.

#include "brood/plugin.hpp"
#include "brood/trainers/strategies/sampling_search.hpp"

namespace {

using namespace brood;

struct RandomSearch : SamplingSearch {
  static constexpr auto family = TrainerFamily::other;

  TrainerProfile profile(const Facts&) const { return {.batch = batch}; }

  void start(Session& session) {
    hands_in_champion = true;
    SamplingSearch::start(session);
  }

  void place(const Session& session, std::size_t sample, Genes point) const override {
    initialise(session, point, sample);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<RandomSearch>("random_search", "keeps the best of independently drawn networks");
}

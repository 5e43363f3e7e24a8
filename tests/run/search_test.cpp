// What the Python package stands on: searches that can be saved, and fitness functions of a whole
// generation.

#include "brood/run/search.hpp"

#include <cmath>
#include <thread>

#include "brood/core/error.hpp"
#include "brood/problems/functions/batch_task.hpp"
#include "run/planning.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

double distance(ConstGenes x) { return std::hypot(x[0] - 1, x[1] + 2); }

std::vector<double> losses_of(const Matrix& candidates) {
  std::vector<double> losses(candidates.rows());
  for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = distance(candidates[i]);
  return losses;
}

void advance(Search& search, int tells) {
  for (int i = 0; i < tells; ++i) search.tell(losses_of(search.ask()));
}

struct OneByOne {
  static Bounds bounds() { return {2, -5, 5}; }
  static Facts facts() { return {.episodes = 3, .noisy = true, .metrics = {{"first"}}}; }
  static double loss(ConstGenes x, Random& random, std::span<double> metrics) {
    metrics[0] = x[0];
    return distance(x) + random.normal();
  }
};

std::vector<std::size_t> call_sizes;
std::thread::id caller;

struct AllAtOnce {
  static Facts facts() {
    Facts facts = OneByOne::facts();
    facts.bounds = OneByOne::bounds();
    facts.has_validation = true;
    return facts;
  }
  static std::shared_ptr<Task> open(const NetworkSettings& network, std::uint64_t seed) {
    const auto losses = [](std::span<const ConstGenes> all, Random& random,
                           std::span<double> rows) {
      call_sizes.push_back(std::this_thread::get_id() == caller ? all.size() : 0);
      for (std::size_t i = 0; i < all.size(); ++i) {
        Random same = random;
        rows[2 * i] = OneByOne::loss(all[i], same, rows.subspan(2 * i + 1, 1));
      }
    };
    return make_batch_task(losses, {}, facts(), network, seed);
  }
};

}  // namespace

TEST_CASE("a search that is saved at any moment continues with the same candidates") {
  const int tells = GENERATE(0, 1, 2, 67);
  const bool has_asked = GENERATE(false, true);
  for (const char* trainer : {"ga", "cosyne", "cma_es"}) {
    CAPTURE(trainer, tells, has_asked);
    Search search(OneByOne::bounds(), {{"trainer", trainer}});
    Search copy(OneByOne::bounds(), {{"trainer", trainer}});
    advance(search, tells);
    if (has_asked) search.ask();
    copy.restore(search.save());
    advance(search, 3);
    CHECK(losses_of(copy.ask()) != losses_of(search.ask()));
    advance(copy, 3);
    CHECK(losses_of(copy.ask()) == losses_of(search.ask()));
    CHECK_THROWS_WITH(copy.restore(search.save().substr(1)), has_text("damaged"));
  }
}

TEST_CASE("a fitness of a whole generation gives the run of one that takes a candidate") {
  Registry registry = builtin_registry();
  registry.add<OneByOne>("one_by_one", "");
  registry.add<AllAtOnce>("all_at_once", "");
  const auto record_of = [&](const char* problem, std::uint64_t seed) {
    const Plan plan = Planner(registry).plan(
        {{"problem", problem}, {"trainer", "ga:population=40"}, {"budget", {{"generations", 9}}}});
    return run(plan, seed, {.threads = 3}).record;
  };
  caller = std::this_thread::get_id();
  const Json record = record_of("all_at_once", 1);
  for (const char* key : {"fingerprint", "evaluations", "validation", "test"})
    CHECK(record[key] == record_of("one_by_one", 1)[key]);
  CHECK(record["fingerprint"] != record_of("one_by_one", 2)["fingerprint"]);
  CHECK(call_sizes.front() == 40);
  CHECK(std::ranges::count(call_sizes, 0) == 0);
}

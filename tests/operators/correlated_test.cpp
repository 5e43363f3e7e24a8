#include <cmath>

#include "brood/core/vectors.hpp"
#include "brood/run/search.hpp"
#include "operators/stage.hpp"
#include "support/catch.hpp"

using namespace brood;

namespace {

/// An ellipsoid of condition 1e6, whose axes a reflection has turned away from the genes.
double valley(ConstGenes x) {
  double mean = 0, loss = 0;
  for (const float gene : x) mean += gene / static_cast<double>(x.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    loss += std::pow(1e6, static_cast<double>(i) / (x.size() - 1)) * std::pow(x[i] - 2 * mean, 2);
  return loss;
}

double best_of(const char* mutation, std::uint64_t seed) {
  Search search({6, -4, 6},
                {{"trainer", {{"mutation", mutation}}}, {"budget", {{"evaluations", 8000}}}}, seed);
  while (!search.over()) {
    const Matrix& candidates = search.ask();
    std::vector<double> losses(candidates.rows());
    for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = valley(candidates[i]);
    search.tell(losses);
  }
  return search.progress().loss;
}

}  // namespace

TEST_CASE("correlated mutation descends a narrow, slanted valley only by learning its shape") {
  const std::uint64_t seed = GENERATE(1, 2, 3);
  CHECK(best_of("correlated", seed) < 1e-8);
  CHECK(best_of("correlated:learning=0", seed) > 1e-3);
}

TEST_CASE("on a long genome, correlated mutation changes every gene and keeps blocks of 32") {
  testing::Stage stage({1, 2, 3, 4}, 50, {20});
  REQUIRE(stage.genes() == 32 * 32 + 17);
  const std::vector<float> change = stage.mutate("correlated:sigma=2");
  CHECK(std::ranges::count(change, 0.0F) == 0);
  CHECK(std::sqrt(dot(change, change)) == Approx(2 / 1.3).epsilon(1e-4));
  CHECK(stage.run_state.size() == 3 + 32 * stage.genes());
}

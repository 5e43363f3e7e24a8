#include "brood/sweep/tuning/race.hpp"

#include <algorithm>
#include <functional>

#include "brood/core/random.hpp"
#include "brood/statistics/summary.hpp"
#include "brood/sweep/tuning/points.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::sweep;

namespace {

const std::vector<Axis> axes{{"x", true}, {"y", true}, {"z", true}, {"kind", false}};

/// 0 at (0.3, 0.7, 0.5) with the first of three kinds.
double bowl(const Point& point) {
  return std::hypot(point[0] - 0.3, point[1] - 0.7, point[2] - 0.5) +
         (point[3] < 1.0 / 3 ? 0 : 0.2);
}

/// Candidates whose results are a known function plus noise.
struct Synthetic final : CandidateSet {
  std::vector<Point> points;
  std::vector<std::vector<double>> costs;
  double noise = 0.02;

  std::optional<std::size_t> add(const Point& point) override {
    points.push_back(point);
    costs.emplace_back();
    return points.size() - 1;
  }
  const Point& point(std::size_t candidate) const override { return points[candidate]; }
  std::size_t seed_count(std::size_t candidate) const override { return costs[candidate].size(); }
  void add_seed(std::size_t candidate) override {
    Random random(candidate, Purpose::statistics, seed_count(candidate));
    costs[candidate].push_back(bowl(points[candidate]) + noise * random.normal());
  }
  std::vector<double> ranks(std::span<const std::size_t> candidates, std::size_t first,
                            std::size_t last) override {
    std::vector<double> means;
    for (const std::size_t candidate : candidates) {
      if (last > seed_count(candidate)) FAIL("the race asked for a result that it had not ordered");
      means.push_back(statistics::mean(std::span(costs[candidate]).subspan(first, last - first)));
    }
    return statistics::ranks(means);
  }

  void race(std::size_t samples, std::size_t seeds, std::uint64_t seed, bool everyone = false) {
    std::vector<std::size_t> candidates;
    const std::size_t count = everyone ? samples : Race::first_candidates(seeds, samples * seeds);
    while (candidates.size() < count) {
      candidates.push_back(points.size());
      add(sobol_point(axes, seed, points.size()));
    }
    Race race(axes, seeds, samples * seeds, seed, candidates, everyone);
    while (race.advance(*this)) continue;
  }
  std::size_t spent() const {
    std::size_t runs = 0;
    for (const auto& results : costs) runs += results.size();
    return runs;
  }
  /// The true cost of the finalist that looks best.
  double winner(std::size_t seeds) const {
    std::vector<std::pair<double, double>> finalists;
    for (std::size_t i = 0; i < points.size(); ++i)
      if (seed_count(i) == seeds)
        finalists.emplace_back(statistics::mean(costs[i]), bowl(points[i]));
    REQUIRE_FALSE(finalists.empty());
    return std::ranges::min(finalists).second;
  }
};

}  // namespace

TEST_CASE("a race keeps to its budget and brings a winner through every seed") {
  for (const std::size_t samples : {1, 2, 3, 5, 9, 40})
    for (const std::size_t seeds : {1, 2, 3, 7, 20}) {
      CAPTURE(samples, seeds);
      Synthetic field;
      field.noise = 0.3;
      field.race(samples, seeds, samples + seeds);
      CHECK(field.spent() <= samples * seeds);
      CHECK(field.winner(seeds) >= 0);
    }
}

TEST_CASE("a race comes far nearer an optimum than the best of as many runs spread evenly") {
  double raced = 0;
  double sampled = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Synthetic field;
    field.race(32, 5, seed);
    raced += field.winner(5);
    double best = 9;
    for (std::size_t i = 0; i < 32; ++i) best = std::min(best, bowl(sobol_point(axes, seed, i)));
    sampled += best;
  }
  CHECK(raced < sampled / 2);
}

TEST_CASE("a race of all configurations drops clear losers and keeps the best") {
  Synthetic field;
  field.race(16, 20, 1, true);
  CHECK(field.points.size() == 16);
  CHECK(field.spent() < 16 * 20 / 2);
  CHECK(field.winner(20) == bowl(std::ranges::min(field.points, {}, bowl)));
}

TEST_CASE("five wins of five drop nobody from a race of all configurations, and six do") {
  for (const std::size_t candidates : {2, 4}) {
    Synthetic set;
    set.noise = 0;
    set.race(candidates, 20, 1, true);
    CHECK(set.spent() == 20 + 6 * (candidates - 1));
  }
}

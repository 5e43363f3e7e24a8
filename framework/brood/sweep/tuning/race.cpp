#include "brood/sweep/tuning/race.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "brood/core/random.hpp"
#include "brood/statistics/friedman.hpp"

namespace brood::sweep {
namespace {

constexpr std::size_t elites = 3;
constexpr std::size_t first_test = 6;  ///< On fewer seeds, a sign test is never significant.
constexpr double significance = 0.05;

std::size_t challengers(std::size_t budget) { return std::max<std::size_t>(6, budget / 32); }

/// Folds a coordinate back into [0, 1).
double reflect(double coordinate) {
  const double folded = std::abs(std::remainder(coordinate, 2));
  return std::min(folded, 1 - 0x1p-40);
}

}  // namespace

Race::Race(std::vector<Axis> axes, std::size_t seeds, std::size_t budget,
           std::uint64_t sampler_seed, std::vector<std::size_t> candidates, bool exhaustive)
    : axes_(std::move(axes)),
      seeds_(seeds),
      budget_(budget),
      sampler_seed_(sampler_seed),
      exhaustive_(exhaustive),
      alive_(std::move(candidates)),
      steps_(exhaustive ? seeds : std::min<std::size_t>(seeds, 2)),
      last_iteration_(exhaustive) {}

std::size_t Race::first_candidates(std::size_t seeds, std::size_t budget) {
  return std::min(budget / seeds, std::max<std::size_t>(8, budget / 6));
}

bool Race::advance(CandidateSet& set) {
  while (!alive_.empty()) {
    if (step_ > 0) judge(set);
    if (step_ == steps_) {
      if (last_iteration_) break;
      start_iteration(set);
    }
    ++step_;
    if (give_seeds(set)) return true;
  }
  alive_.clear();
  return false;
}

void Race::judge(CandidateSet& set) {
  const std::vector<double> ranks = set.ranks(alive_, 0, step_);
  std::vector<std::size_t> order(alive_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return ranks[i]; });

  std::vector<std::vector<double>> blocks;
  for (std::size_t seed = 0; step_ >= first_test && seed < step_; ++seed)
    blocks.push_back(set.ranks(alive_, seed, seed + 1));
  const statistics::Friedman test = statistics::friedman(blocks);
  const auto beaten = [&](std::size_t i) {
    const statistics::Wins leader = statistics::wins_of(blocks, order[0], i);
    return test.p_value < significance && leader.wins > leader.losses &&
           leader.p_value() < significance;
  };

  // No test can tell after a seed or two, and waiting for one would spend the budget on poor
  // configurations. So most go on their rank alone.
  std::size_t places = step_ == steps_ ? elites : std::max(elites, alive_.size() / 3);
  if (exhaustive_) places = alive_.size();
  std::vector<std::size_t> survivors;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::size_t candidate = alive_[order[place]];
    // An elite is not judged on fewer seeds than it has had.
    if (set.seed_count(candidate) > step_ || (place < places && !beaten(order[place])))
      survivors.push_back(candidate);
  }
  alive_ = std::move(survivors);
}

/// What it takes to bring one candidate through all seeds.
std::size_t Race::reserve(const CandidateSet& set) const {
  std::size_t deepest = 0;
  for (const std::size_t candidate : alive_) deepest = std::max(deepest, set.seed_count(candidate));
  return seeds_ - deepest;
}

bool Race::give_seeds(CandidateSet& set) {
  const std::size_t spent_before = spent_;
  const std::size_t kept_back = std::min(reserve(set), seeds_ - step_);
  for (const std::size_t candidate : alive_)
    if (set.seed_count(candidate) < step_ && unspent() > kept_back) {
      set.add_seed(candidate);
      ++spent_;
    }
  std::erase_if(alive_, [&](std::size_t candidate) { return set.seed_count(candidate) < step_; });
  return spent_ > spent_before;
}

void Race::start_iteration(CandidateSet& set) {
  constexpr std::size_t attempts_each = 20;
  // A challenger takes two seeds on average, and the elites need the rest of theirs.
  const std::size_t spare = unspent() - std::min(unspent(), elites * reserve(set));
  const std::size_t wanted = std::min(challengers(budget_), (spare + 1) / 2);
  std::vector<std::size_t> entered;
  for (std::size_t left = wanted * attempts_each; left > 0 && entered.size() < wanted; --left)
    if (const auto candidate = set.try_add(point_near_elites(set))) entered.push_back(*candidate);

  last_iteration_ = entered.empty();
  // Early elites are soon replaced, so seeds spent on them are mostly lost.
  const double progress = static_cast<double>(spent_) / static_cast<double>(budget_);
  const auto due = static_cast<std::size_t>(std::ceil(progress * static_cast<double>(seeds_)));
  steps_ = last_iteration_ ? seeds_ : std::max(steps_, due);
  step_ = 0;
  alive_.insert(alive_.end(), entered.begin(), entered.end());
}

Point Race::point_near_elites(const CandidateSet& set) {
  Random random(sampler_seed_, Purpose::sampler, 1, draws_++);
  const std::uint32_t first_pick = random.below(alive_.size());
  Point point = set.point(alive_[std::min(first_pick, random.below(alive_.size()))]);

  const double progress = static_cast<double>(spent_) / static_cast<double>(budget_);
  const double spread = std::lerp(0.25, 0.06, progress);
  const auto redraw = static_cast<float>(std::lerp(0.4, 0.15, progress));
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (axes_[i].ordered)
      point[i] = reflect(point[i] + spread * random.normal());
    else if (random.chance(redraw))
      point[i] = random.uniform();
  }
  return point;
}

}  // namespace brood::sweep

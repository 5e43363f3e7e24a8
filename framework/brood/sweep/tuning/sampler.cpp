#include "brood/sweep/tuning/sampler.hpp"

#include <utility>

#include "brood/core/error.hpp"
#include "brood/sweep/tuning/points.hpp"
#include "brood/sweep/tuning/race.hpp"

namespace brood::sweep {
namespace {

using Sequence = Point (*)(const std::vector<Axis>&, std::uint64_t seed, std::size_t index);

std::vector<std::size_t> add_grid(const SamplerSetup& setup, CandidateSet& set) {
  std::vector<std::size_t> added;
  Point point(setup.axes.size());
  const auto size = static_cast<std::size_t>(setup.space.size());
  for (std::size_t index = 0; index < size; ++index) {
    setup.space.place_on_grid(index, point);
    if (const auto candidate = set.add(point)) added.push_back(*candidate);
  }
  return added;
}

/// Adds `count` points of the sequence, or the whole space if the budget covers it. A draw that
/// repeats another or is impossible is replaced, up to a limit.
std::vector<std::size_t> add_points(const SamplerSetup& setup, CandidateSet& set, Sequence sequence,
                                    std::size_t count) {
  if (setup.settings.tries_all(setup.space)) return add_grid(setup, set);
  constexpr std::size_t most_first_misses = 200;
  const std::size_t most_misses = most_first_misses + 20 * count;
  std::vector<std::size_t> added;
  for (std::size_t index = 0; added.size() < count; ++index) {
    const bool last = index - added.size() == (added.empty() ? most_first_misses : most_misses);
    const Point point = sequence(setup.axes, setup.settings.seed, index);
    // If no draw was possible, the last one's error says why.
    if (const auto candidate = last && added.empty() ? set.add(point) : set.try_add(point))
      added.push_back(*candidate);
    if (last) break;
  }
  return added;
}

/// Proposes everything in one round, each configuration on every seed.
template <Sequence sequence>
class FixedSampler final : public Sampler {
 public:
  explicit FixedSampler(const SamplerSetup& setup) : setup_(setup) {}

  bool propose(CandidateSet& set) override {
    if (std::exchange(proposed_, true)) return false;
    for (const std::size_t candidate : add_points(setup_, set, sequence, setup_.settings.samples))
      for (std::size_t seed = 0; seed < setup_.seeds; ++seed) set.add_seed(candidate);
    return true;
  }
  std::size_t unspent() const override { return 0; }

 private:
  SamplerSetup setup_;
  bool proposed_ = false;
};

/// Starts a race from Sobol points.
class RaceSampler final : public Sampler {
 public:
  explicit RaceSampler(const SamplerSetup& setup) : setup_(setup) {}

  bool propose(CandidateSet& set) override {
    if (!race_) {
      const std::size_t seeds = setup_.seeds;
      const std::size_t budget = setup_.settings.samples * seeds;
      const std::vector<std::size_t> first =
          add_points(setup_, set, sobol_point, Race::first_candidates(seeds, budget));
      const bool exhaustive = setup_.settings.tries_all(setup_.space);
      race_.emplace(setup_.axes, seeds, exhaustive ? first.size() * seeds : budget,
                    setup_.settings.seed, first, exhaustive);
    }
    return race_->advance(set);
  }
  std::size_t unspent() const override { return race_ ? race_->unspent() : 0; }

 private:
  SamplerSetup setup_;
  std::optional<Race> race_;
};

template <class Concrete>
std::unique_ptr<Sampler> make(const SamplerSetup& setup) {
  return std::make_unique<Concrete>(setup);
}

}  // namespace

std::optional<std::size_t> CandidateSet::try_add(const Point& point) {
  try {
    return add(point);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

const std::vector<SamplerType>& sampler_types() {
  using Sobol = FixedSampler<sobol_point>;
  using Uniform = FixedSampler<random_point>;
  static const std::vector<SamplerType> types{
      {.name = "grid", .exhaustive = true, .adaptive = false, .make = make<Sobol>},
      {.name = "random", .exhaustive = false, .adaptive = false, .make = make<Uniform>},
      {.name = "sobol", .exhaustive = false, .adaptive = false, .make = make<Sobol>},
      {.name = "race", .exhaustive = false, .adaptive = true, .make = make<RaceSampler>}};
  return types;
}

}  // namespace brood::sweep

// Epsilon-lexicase selection, in its static form. La Cava, Spector and Danai, 2016.
//
// An individual passes case c (a row or an episode) if its loss there is at most the population's
// lowest plus epsilon_c, the median absolute deviation of the losses on c. Each slot takes the
// cases in a fresh random order, and each case drops those who fail it, unless all that are left
// do. The slot is a uniform draw from those who remain.

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

using Word = std::uint64_t;
constexpr std::size_t word_bits = 64;

/// For each case, a bit for each individual that passes it.
struct Passes {
  std::size_t individuals;
  std::size_t cases;
  std::size_t words = (individuals + word_bits - 1) / word_bits;
  std::span<Word> bits = scratch<Passes, Word>(cases * words);

  std::span<Word> of(std::size_t c) const { return bits.subspan(c * words, words); }
};

/// The lowest loss plus the median absolute deviation.
float pass_limit(std::span<const float> losses) {
  const std::size_t half = losses.size() / 2;
  const float median = nth_value(losses, half);
  const auto deviations = scratch<Passes>(losses.size());
  std::ranges::transform(losses, deviations.begin(),
                         [=](float loss) { return std::abs(loss - median); });
  return nth_value(losses, 0) + nth_value(deviations, half);
}

/// One of the 32-bit halves of a word, in a form that compilers turn into vectors.
std::uint32_t at_most(float limit, std::span<const float> losses) {
  static constexpr auto bit = [] {
    std::array<std::uint32_t, 32> bits{};
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
    return bits;
  }();
  std::uint32_t half = 0;
  for (std::size_t i = 0; i < std::min(bit.size(), losses.size()); ++i)
    half |= bit[i] & -static_cast<std::uint32_t>(losses[i] <= limit);
  return half;
}

void mark_passes(std::span<const float> losses, std::span<Word> passes) {
  const float limit = pass_limit(losses);
  std::ranges::fill(passes, 0);
  for (std::size_t i = 0; i < losses.size(); i += word_bits / 2)
    passes[i / word_bits] |= Word{at_most(limit, losses.subspan(i))} << i % word_bits;
}

/// Cases are gathered a cache line at a time, as they lie individual by individual.
void mark_line_of_cases(const Population& population, std::size_t first, const Passes& passes) {
  const std::size_t count = std::min(line_floats, passes.cases - first);
  const std::size_t stride = passes.individuals + line_floats;  // avoids one cache set for all
  const auto columns = scratch<Population>(count * stride);
  for (std::size_t i = 0; i < passes.individuals; ++i) {
    const auto losses = population.cases(i).subspan(first, count);
    for (std::size_t c = 0; c < count; ++c) columns[c * stride + i] = losses[c];
  }
  for (std::size_t c = 0; c < count; ++c)
    mark_passes(columns.subspan(c * stride, passes.individuals), passes.of(first + c));
}

/// A stream's numbers, drawn ahead in bulk.
class Draws {
 public:
  Draws(Random& random, std::size_t most)
      : random_(random), all_(scratch<Draws, std::uint32_t>(2 * most + 512)), most_(most) {}

  /// At least `most` numbers, of which the caller then says how many it used.
  const std::uint32_t* next() {
    if (left_.size() < most_) {
      const std::size_t fresh = (all_.size() - left_.size()) / 256 * 256;
      std::ranges::copy(left_, all_.begin());
      random_.fill_bits(all_.subspan(left_.size(), fresh));
      left_ = all_.first(left_.size() + fresh);
    }
    return left_.data();
  }
  void use(std::size_t count) { left_ = left_.subspan(count); }

 private:
  Random& random_;
  std::span<std::uint32_t> all_, left_;
  std::size_t most_;
};

/// A word of the individuals who are still in the running. Empty words are dropped.
struct Running {
  Word bits;
  std::size_t word;
};

std::span<Running> everyone(const Passes& passes, std::span<Running> pool) {
  for (std::size_t word = 0; word < passes.words; ++word) pool[word] = {~Word{0}, word};
  pool.back().bits >>= passes.words * word_bits - passes.individuals;
  return pool;
}

/// Those who pass. If there are none, `pool` is as it was.
std::span<Running> filter(std::span<Running> pool, std::span<const Word> passed) {
  std::size_t kept = 0;
  const Running first = pool.front();
  for (const Running some : pool) {
    pool[kept] = {some.bits & passed[some.word], some.word};
    kept += static_cast<std::size_t>(pool[kept].bits != 0);
  }
  if (kept == 0) pool.front() = first;  // the only word that was overwritten
  return pool.first(kept);
}

std::span<const Index> list(std::span<const Running> pool, std::span<Index> room) {
  std::size_t count = 0;
  for (const Running& some : pool)
    for (Word bits = some.bits; bits != 0; bits &= bits - 1)
      room[count++] = some.word * word_bits + std::countr_zero(bits);
  return room.first(count);
}

/// Those who pass every case. If there are any, they are what remains in whatever order.
std::span<const Index> passing_all(const Passes& passes) {
  auto pool = everyone(passes, scratch<Passes, Running>(passes.words));
  for (std::size_t c = 0; c < passes.cases && !pool.empty(); ++c) pool = filter(pool, passes.of(c));
  return list(pool, scratch<Passes, Index>(passes.individuals));
}

/// Shuffles `order` as far as it is needed, and filters `pool`. Returns the number of cases used.
std::size_t thin_out(const Passes passes, std::span<Index> order, const std::uint32_t* draws,
                     std::span<Running>& pool) {
  std::size_t step = 0;
  const auto next_case = [&] {
    const Index c =
        std::exchange(order[step + Random::below(order.size() - step, draws[step])], order[step]);
    order[step++] = c;
    return passes.of(c);
  };
  constexpr std::size_t few = 4;
  while (pool.size() > few && step < order.size()) {
    if (const auto kept = filter(pool, next_case()); !kept.empty()) pool = kept;
    if (pool.size() == 1 && std::has_single_bit(pool.front().bits)) return step;
  }

  // Most steps are spent on a few who are much alike. They fit in registers, and need no branch.
  std::array<Running, few> last{};
  const auto used = pool.first(std::min(few, pool.size()));
  std::ranges::copy(used, last.begin());
  for (bool is_one = false; !is_one && step < order.size();) {
    const auto passed = next_case();
    Word any = 0;
    for (const Running& some : last) any |= some.bits & passed[some.word];
    const Word spare_all = -static_cast<Word>(any == 0);
    any = 0;
    for (Running& some : last) any |= some.bits &= passed[some.word] | spare_all;
    is_one = (any & (any - 1)) == 0 && std::ranges::count(last, Word{0}, &Running::bits) == few - 1;
  }
  std::copy_n(last.begin(), used.size(), used.begin());
  return step;
}

struct Order;

void fill_slots(const Passes& passes, std::span<Index> slots, Random& random) {
  Draws draws(random, passes.cases + 1);
  const auto words = scratch<Running, Running>(passes.words);
  const auto room = scratch<Running, Index>(passes.individuals);
  const auto order = scratch<Order, Index>(passes.cases);
  std::iota(order.begin(), order.end(), Index{0});
  for (Index& slot : slots) {
    const std::uint32_t* numbers = draws.next();
    auto pool = everyone(passes, words);
    const std::size_t steps = thin_out(passes, order, numbers, pool);
    const std::span<const Index> left = list(pool, room);
    slot = left[Random::below(left.size(), numbers[steps])];
    draws.use(steps + 1);
  }
}

struct Lexicase {
  Needs needs(const Facts&) const { return {.cases = true}; }

  void select(const Generation& generation, std::span<Index> slots, Random& random) const {
    const Population& population = generation.population;
    const std::size_t sound = comparable_losses(population.exact_losses()).size();
    if (!std::isfinite(population.loss(0))) return draw_places(slots, sound, random);

    const Passes passes{sound, population.cases(0).size()};
    generation.evaluator.for_each(
        round_up_to_line(passes.cases) / line_floats, 2000 * sound,
        [&](std::size_t line) { mark_line_of_cases(population, line * line_floats, passes); });
    const std::span<const Index> flawless = passing_all(passes);

    // Each block has a stream and an order of its own, so threads do not change the result.
    constexpr std::size_t block = 64;
    const std::uint64_t seed = random.bits();
    const std::size_t cost = block * (flawless.empty() ? 15'000 : 1000);
    generation.evaluator.for_each((slots.size() + block - 1) / block, cost, [&](std::size_t i) {
      Random stream(seed, Purpose::selection, generation.number, i);
      const auto some = slots.subspan(i * block, std::min(block, slots.size() - i * block));
      if (flawless.empty()) return fill_slots(passes, some, stream);
      for (Index& slot : some) {  // what fill_slots would give
        stream.discard(passes.cases);
        slot = flawless[stream.below(flawless.size())];
      }
    });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Lexicase>(
      "lexicase",
      "filters the population on rows or episodes in a random order (epsilon-lexicase)");
}

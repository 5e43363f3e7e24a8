// Correlated mutation: noise whose shape is learned from the children's ranks, so that it lies
// along a narrow valley. A child gains size * A z, where z is a random direction of length 1, and
// the size follows the rule of ProbedSize. Pairs of children have opposite directions. After each
// generation,
//
//   A <- A (I + rate * n / 2 * sum of w_i z_i z_i^T)
//
// for n genes, where the weights w_i fall with the logarithm of the rank, and add up to 1 over the
// better half and to -1 over the worse. This is the rank-mu update of the trainer cma_es, made on
// the factor A, so that it needs no decomposition. A is then scaled back to its first norm, and the
// size takes up the change. Beyond 1,024 genes, A has only blocks of 32 along its diagonal.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Correlated : ProbedSize {
  static constexpr bool yields_name = true;

  float learning = 3;

  void adapt(const Facts& facts) {
    ProbedSize::adapt(facts);
    if (!facts.is_vector()) {  // the size is that of the whole change, and not of one neuron's
      const double factor = 1.3 * std::pow(facts.weights, 0.25);
      sigma = two_digits(sigma * factor), most = two_digits(most * factor);
    }
    if (!facts.is_vector() || facts.noisy) return;
    // Wide noise shows the shape of the valley, and passes over its ripples.
    cost = 0.45F;
    adaptation = 0.3F;
    narrowing = 0.055F;
  }
  void declare(Parameters& parameters) {
    ProbedSize::declare(parameters);
    parameters.add("learning", learning, {0, 100},
                   "how quickly the shape follows, as a multiple of the rate of CMA-ES");
  }
  /// The columns of A's blocks follow the state of ProbedSize.
  static Needs needs(const Facts& facts) {
    return {.run_state = run_state + facts.weights * block_of(facts.weights)};
  }
  void start(const Facts& facts, std::span<float> state, std::span<float> individual) const {
    ProbedSize::start(facts, state, individual);
    for (std::size_t k = 0; k < facts.weights; ++k)
      column_of(state, facts.weights, k)[k % block_of(facts.weights)] = 1;
  }

  void mutate(const Parents& parents, Genes child, Random&) const {
    const Generation& generation = parents.generation;
    const std::size_t group = group_of(generation);
    const Genes z = scratch<Correlated>(child.size());
    draw_direction(generation, parents.child / group, z);
    const float size = size_of(generation, parents.child, group);
    add_noise(parents, child, [&](Genes genes) {
      add_product(genes, parents.child % group == 0 ? size : -size, generation.state, z);
    });
  }

  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random&) const {
    follow_ranks(generation, offspring, group_of(generation), state);
    const double best = offspring.exact_loss(offspring.ranking.front());
    if (learning == 0 || !better(best, offspring.exact_loss(offspring.ranking.back()))) return;
    learn_shape(generation, weights_of(generation, offspring), state);

    const Genes shape = state.subspan(run_state);
    const float size = std::sqrt(dot(shape, shape) / static_cast<float>(generation.layout.size()));
    weighted_sum(shape, {{1 / size, shape}});
    state[0] = std::min(state[0] * size, most);
  }

 private:
  static std::size_t block_of(std::size_t genes) { return genes <= 1024 ? genes : 32; }
  /// The values of the genes in gene k's block.
  template <class T>
  static std::span<T> in_block(std::span<T> values, std::size_t k) {
    const std::size_t block = block_of(values.size()), first = k / block * block;
    return values.subspan(first, std::min(block, values.size() - first));
  }
  template <class T>
  static std::span<T> column_of(std::span<T> state, std::size_t genes, std::size_t k) {
    const std::size_t block = block_of(genes);
    return state.subspan(run_state + k * block, std::min(block, genes - k / block * block));
  }

  /// The children that share a direction. It takes two pairs to compare two sizes.
  static std::size_t group_of(const Generation& generation) {
    return generation.children >= 4 ? 2 : 1;
  }

  static void draw_direction(const Generation& generation, std::size_t number, Genes z) {
    generation.random(number).fill_normal(z);
    weighted_sum(z, {{1 / std::sqrt(dot(z, z) + 1e-30F), z}});
  }

  /// out += factor * A z
  static void add_product(Genes out, float factor, std::span<const float> state, ConstGenes z) {
    const std::size_t n = z.size();
    const std::span<Term> terms = scratch<Correlated, Term>(block_of(n) + 1);
    for (std::size_t first = 0; first < n; first += block_of(n)) {
      const Genes part = in_block(out, first);
      terms[0] = {1, part};
      for (std::size_t k = 0; k < part.size(); ++k)
        terms[k + 1] = {factor * z[first + k], column_of(state, n, first + k)};
      weighted_sum(part, terms.first(part.size() + 1));
    }
  }

  /// For each direction, rate * n / 2 times the sum of its children's w_i.
  std::span<const float> weights_of(const Generation& generation,
                                    const Offspring& offspring) const {
    const std::size_t count = offspring.size(), group = group_of(generation);
    const std::span<double> by_rank = scratch<Correlated, double>(count);
    double good = 0, bad = 0, squares = 0;
    for (std::size_t rank = 0; rank < count; ++rank) {
      const double weight = by_rank[rank] = std::log((count + 1.0) / (2.0 * rank + 2));
      (weight > 0 ? good : bad) += std::abs(weight);
      if (weight > 0) squares += weight * weight;
    }
    const auto n = static_cast<double>(generation.layout.size());
    const double mu = good * good / squares;  // the equal parents that the weights amount to
    // The limit keeps every direction from being wiped out in one generation.
    const auto block = static_cast<double>(block_of(generation.layout.size()));
    const double rate = std::min(learning * 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (block + 2) + mu),
                                 std::min(0.5, 1.5 / block));

    const std::span<float> weights = scratch<Offspring>((count + group - 1) / group);
    std::ranges::fill(weights, 0.0F);
    for (std::size_t rank = 0; rank < count; ++rank)
      weights[offspring.ranking[rank] / group] +=
          static_cast<float>(rate * n / 2 * by_rank[rank] / (by_rank[rank] > 0 ? good : bad));
    return weights;
  }

  /// Column k of A gains the sum of weights[i] * z_i[k] * A z_i.
  static void learn_shape(const Generation& generation, std::span<const float> weights,
                          std::span<float> state) {
    const std::size_t n = generation.layout.size(), count = weights.size();
    const Genes memory = scratch<Correlated>(2 * count * n);
    const auto z = [&](std::size_t i) { return memory.subspan(i * n, n); };
    const auto step = [&](std::size_t i) { return memory.subspan((count + i) * n, n); };
    std::ranges::fill(memory, 0.0F);
    for (std::size_t i = 0; i < count; ++i) {
      draw_direction(generation, i, z(i));
      add_product(step(i), weights[i], state, z(i));
    }
    const std::span<Term> terms = scratch<Correlated, Term>(count + 1);
    for (std::size_t k = 0; k < n; ++k) {
      const Genes column = column_of(state, n, k);
      terms[0] = {1, column};
      for (std::size_t i = 0; i < count; ++i) terms[i + 1] = {z(i)[k], in_block(step(i), k)};
      weighted_sum(column, terms);
    }
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Correlated>("correlated", "noise whose size and shape follow the children's ranks");
}

// Low-rank mutation: each layer's weights gain b a^T, the product of two vectors of random signs
// (or the sum of `rank` such products), scaled so that a neuron's sum moves by about sigma. The
// children of a family share a. Where they also share a base, as under the crossover `centroid`,
// they are scored without being written out. The size adapts by the rule of ProbedSize.
//
// With `focus`, the noise on the weights of input i is in proportion to (r_i + 0.04)^(focus / 2),
// where r_i is their mean square in the parents' mean, over that of all inputs. Inputs that the
// network has no use for then get little noise, and so do little harm.

#include <numeric>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct LowRank : ProbedSize {
  static constexpr bool yields_name = true;

  std::size_t rank = 1;
  std::size_t family = 4;
  bool mirrored = true;
  float focus = 0;

  void adapt(const Facts& facts) {
    ProbedSize::adapt(facts);
    const Defaults defaults = defaults_for(facts);
    family = defaults.family(facts.population);
    // A long step is along the selected's mean less the population's, from which pairs would only
    // take half of the directions.
    if (defaults.regime == Regime::generalising) mirrored = false, focus = 0.6F;
  }
  void declare(Parameters& parameters) {
    ProbedSize::declare(parameters);
    parameters.add("rank", rank, {1, 64, true}, "products of two vectors in each layer's noise");
    parameters.add("family", family, {1, 1024, true},
                   "children that share the vector on the inputs' side; more are quicker to score, "
                   "and less varied");
    parameters.add("mirrored", mirrored,
                   "give the second half of a family the opposite noise of the first");
    parameters.add("focus", focus, {0, 1},
                   "the noise on an input's weights follows their size, to this power");
  }

  /// After that of ProbedSize, the state has each input's share of the noise.
  Needs needs(const Facts& facts) const {
    const bool has_focus = focus > 0 && !facts.is_vector();
    return {.run_state = run_state + (has_focus ? facts.inputs + 1 : 0),
            .mean_of_parents = has_focus,
            .family = family,
            .rank = rank};
  }
  void start(const Facts& facts, std::span<float> state, std::span<float> individual) const {
    ProbedSize::start(facts, state, individual);
    std::ranges::fill(state.subspan(run_state), 1.0F);
  }

  void before(const Generation& generation, std::span<float> state, Random&) const {
    constexpr std::uint64_t interval = 16;  // the shares change slowly
    const Genes shares = state.subspan(run_state);
    if (!fits_first_layer(shares, generation.layout) || generation.number % interval != 0) return;
    const Layer& layer = generation.layout.layers.front();
    std::ranges::fill(shares, 0.0F);
    for (std::size_t j = 0; j < layer.neurons; ++j) {
      const ConstGenes neuron = layer.neuron(generation.mean_of_parents, j);
      for (std::size_t i = 0; i < shares.size(); ++i) shares[i] += neuron[i] * neuron[i];
    }
    const float mean = std::accumulate(shares.begin(), shares.end(), 0.0F) / shares.size();
    for (float& share : shares) share = std::isnormal(mean) ? share / mean + 0.04F : 1;
    raise(shares, focus / 2);
    weighted_sum(shares, {{std::sqrt(shares.size() / dot(shares, shares)), shares}});
  }

  void perturb(const Generation& generation, const Family& own, Random& random) const {
    const Layout& layout = generation.layout;
    const ConstGenes shares = generation.state.subspan(run_state);
    const std::size_t group = group_of(generation);
    const float size =
        adaptation == 0 ? generation.state[0] : size_of(generation, own.first_child(), group);
    for (std::size_t k = 0; k < rank; ++k)
      for (std::size_t l = 0; l < layout.layers.size(); ++l) {
        const auto terms = static_cast<float>(rank * layout.layers[l].neuron_size());
        random.fill_signs(own.inputs(l, k),
                          size * factor_of(layout, layout.layers[l]) / std::sqrt(terms),
                          l == 0 && fits_first_layer(shares, layout) ? shares : ConstGenes());
      }

    const std::size_t pairs = mirrored ? own.size() / 2 : 0;
    const std::size_t drawn = own.size() - pairs;
    if (const ConstGenes widths = generation.bounds().shares(); widths.empty())
      random.fill_signs(own.all_neurons(0, drawn));
    else
      for (std::size_t row = 0; row < drawn * rank; ++row)
        random.fill_signs(own.neurons(row / rank, 0, row % rank), 1, widths);
    if (pairs > 0) weighted_sum(own.all_neurons(drawn, pairs), {{-1, own.all_neurons(0, pairs)}});
    for (std::size_t member = 1; adaptation > 0 && group < family && member < own.size();
         member += 2) {
      const Genes factors = own.all_neurons(member, 1);
      weighted_sum(factors, {{size_of(generation, member, 1) / size, factors}});
    }
  }

  void after(const Generation& generation, const Offspring& offspring, std::span<float> state,
             Random&) const {
    follow_ranks(generation, offspring, group_of(generation), state);
  }

 private:
  /// The children that have one size of noise. It takes two families to compare two sizes.
  std::size_t group_of(const Generation& generation) const {
    return generation.children > family ? family : 1;
  }
  static bool fits_first_layer(ConstGenes shares, const Layout& layout) {
    return layout.layers.size() > 1 && shares.size() == layout.layers.front().neuron_size();
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<LowRank>("low_rank", "noise of low rank in each layer, which is quick to score");
}

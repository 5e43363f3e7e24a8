// Centroid crossover: every child starts from one point, the rank-weighted mean of all the parents
// that were selected (global intermediate recombination; Beyer and Schwefel, 2002), and goes a
// random way further along the path that this point has lately taken.
//
//   mean   = sum of w_i parent_i, with w_i proportional to ln((mu + 1/2) / i) for the i-th best of
//   mu mean  += contrast * (2 * (where the last children started) - mean - (that sum over the mu
//   worst)) path   = memory * path + (mean - centre) centre = mean * (1 - shrink * |mean -
//   centre|^2 / (2 |mean|^2)) child  = centre + U[0, 2 ahead) * path
//
// Selection cannot see most of a step, and that part makes the weights grow like a random walk;
// shrink = 1 takes exactly that growth back.

#include <array>

#include "brood/plugin.hpp"

namespace {

using namespace brood;

/// The run state.
template <class Float>
struct State {
  std::span<Float> average, centre, path, mean, weights;
  Float& generations;

  static std::size_t size(std::size_t genes, std::size_t population) {
    return 4 * round_up_to_line(genes) + population + 1;
  }
  State(std::span<Float> floats, std::size_t genes) : generations(floats.back()) {
    for (std::span<Float>* vector : {&average, &centre, &path, &mean}) {
      *vector = floats.first(genes);
      floats = floats.subspan(round_up_to_line(genes));
    }
    weights = floats.first(floats.size() - 1);
  }
};

struct Centroid {
  float ahead = 0.35F;
  float memory = 0.65F;
  float warmup = 0;
  float contrast = 0;
  float shrink = 0;
  float average = 0;

  /// Where the model must generalise, it is an average, and momentum comes in slowly so that the
  /// validation rows see the plainer models first. With many inputs momentum would mostly amplify
  /// noise in weights that the rows do not pin down, so those decay instead.
  void adapt(const Facts& facts) {
    const bool exact_fit = facts.batch == facts.rows && !facts.has_validation;
    if (facts.rows == 0) ahead = 0.25F;
    if (facts.rows == 0 || exact_fit) return;
    contrast = 0.5F, average = 0.2F, warmup = 1000;
    if (facts.inputs > 32) ahead = 0, shrink = 1.5F;
  }
  void declare(Parameters& parameters) {
    parameters.add("ahead", ahead, {0, 2}, "mean step along the centroid's recent path");
    parameters.add("memory", memory, {0, 0.999}, "share of that path kept from each generation");
    parameters.add("warmup", warmup, {0, 1e9}, "generations over which ahead rises from 0");
    parameters.add("contrast", contrast, {0, 0.5},
                   "share of the move that is away from the worst individuals");
    parameters.add("shrink", shrink, {0, 10}, "weight decay; 1 cancels the growth of random drift");
    parameters.add("average", average, {0, 1},
                   "if not 0, the model is the centroid's mean over this last share of the run");
  }
  Needs needs(const Facts& facts) const {
    return {.parents = 1,
            .run_state = State<float>::size(facts.weights, facts.population),
            .offers_model = average > 0};
  }

  void before(const Generation& generation, std::span<float> floats, Random&) const {
    const State state(floats, generation.layout.size());
    if (state.generations++ == 0) {  // the mean of unrelated networks is worse than any of them
      const ConstGenes best = generation.population[std::ranges::min(generation.selected)];
      std::ranges::copy(best, state.centre.begin());
      std::ranges::copy(best, state.average.begin());
      return;
    }
    const std::size_t parents = weigh(generation, state.weights);
    find_mean(generation, state, parents);

    const float growth =
        shrink > 0 ? squared_distance(state.mean, state.centre) / (2 * dot(state.mean, state.mean))
                   : 0;
    if (ahead > 0)
      weighted_sum(state.path, {{memory, state.path}, {1, state.mean}, {-1, state.centre}});
    weighted_sum(state.centre, {{1 - std::min(0.1F, shrink * growth), state.mean}});
    if (average > 0) {
      const float share = std::min(1.0F, 1 / (average * state.generations));
      weighted_sum(state.average, {{1 - share, state.average}, {share, state.centre}});
    }
  }

  void cross(const Parents& parents, Genes child, Random& random) const {
    const State state(parents.generation.state, child.size());
    if (ahead > 0)
      weighted_sum(child, {{1, state.centre},
                           {random.uniform(0, 2 * reach(state.generations)), state.path}});
    else
      std::ranges::copy(state.centre, child.begin());
  }

 private:
  float reach(float generations) const {
    return generations < warmup ? ahead * generations / warmup : ahead;
  }

  /// Sets each individual's weight in the mean, and returns how many parents there are.
  std::size_t weigh(const Generation& generation, std::span<float> weights) const {
    std::size_t sound = generation.population.size();
    while (sound > 1 && std::isnan(generation.population.loss(sound - 1))) --sound;
    std::ranges::fill(weights, 0);
    for (const Index parent : generation.selected) weights[parent < sound ? parent : 0] = 1;
    const auto parents = static_cast<float>(weights.size() - std::ranges::count(weights, 0.0F));

    const auto by_rank = [&](std::size_t rank) {
      return std::log((parents + 0.5F) / static_cast<float>(rank));
    };
    std::size_t ranked = 0;
    float total = 0;
    for (float& weight : weights)
      if (weight != 0) total += weight = by_rank(++ranked);
    for (float& weight : weights) weight *= (1 - contrast) / total;
    for (std::size_t rank = 1; contrast > 0 && rank <= ranked; ++rank)
      weights[sound - rank] -= contrast / total * by_rank(rank);
    return ranked;
  }

  /// Threads share the genes in blocks, so the order of each sum is fixed.
  void find_mean(const Generation& generation, const State<float>& state,
                 std::size_t parents) const {
    const std::size_t genes = state.mean.size();
    const std::size_t block = std::clamp<std::size_t>(genes / 1024 * 128, 128, 4096);
    constexpr std::size_t read_cost = 24;  // a parent's genes are often in another core's cache
    generation.evaluator.for_each(
        (genes + block - 1) / block, read_cost * parents * block, [&](std::size_t index) {
          const auto part = [&](auto whole) {
            return whole.subspan(index * block, std::min(block, genes - index * block));
          };
          const Genes mean = part(state.mean);
          std::array<Term, 16> terms{
              {{2 * contrast, part(state.centre)},
               {2 * contrast * reach(state.generations - 1), part(state.path)}}};
          std::size_t count = contrast > 0 ? 2 : 0;
          for (std::size_t i = 0; i < state.weights.size(); ++i) {
            if (state.weights[i] == 0) continue;
            if (count == terms.size()) {
              weighted_sum(mean, terms);
              terms[0] = {1, mean};
              count = 1;
            }
            terms[count++] = {state.weights[i], part(generation.population[i])};
          }
          weighted_sum(mean, std::span(terms).first(count));
        });
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Centroid>("centroid", "the weighted mean of all selected parents, with momentum");
}

#include <algorithm>
#include <numeric>
#include <set>

#include "brood/core/assignment.hpp"
#include "brood/core/error.hpp"
#include "operators/stage.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::testing;

// On a stage, every gene of parent i is i.

namespace {

Stage wide_stage() { return Stage({1, 2, 3}, 99, {100}); }

bool all_near(ConstGenes genes, double value) {
  return std::ranges::all_of(genes, [&](float gene) { return std::abs(gene - value) < 1e-6; });
}

double share_of(const std::vector<float>& genes, float value) {
  return static_cast<double>(std::ranges::count(genes, value)) / genes.size();
}

std::vector<std::size_t> cuts_in(const std::vector<float>& genes) {
  std::vector<std::size_t> cuts;
  for (std::size_t i = 1; i < genes.size(); ++i)
    if (genes[i] != genes[i - 1]) cuts.push_back(i);
  return cuts;
}

/// The same function, with each hidden layer's neurons in a random order.
std::vector<float> shuffle_neurons(const Layout& layout, std::vector<float> genome,
                                   Random& random) {
  const Genes genes = genome;
  for (auto layer = layout.layers.begin(); layer + 1 != layout.layers.end(); ++layer)
    for (std::size_t i = 1; i < layer->neurons; ++i) {
      const std::size_t j = random.below(i);
      std::ranges::swap_ranges(layer->neuron(genes, i), layer->neuron(genes, j));
      for (std::size_t n = 0; n < layer[1].neurons; ++n)
        std::swap(layer[1].neuron(genes, n)[i], layer[1].neuron(genes, n)[j]);
    }
  return genome;
}

}  // namespace

TEST_CASE("weighted crossover favours the fitter parent in either slot") {
  Stage stage;
  CHECK(all_near(stage.cross("weighted:domination=0.7"), 0.3));
  stage.selected = {1, 0};
  CHECK(all_near(stage.cross("weighted:domination=0.7"), 0.3));
  CHECK(all_near(stage.cross("none"), 1));
}

TEST_CASE("rates of 0 and 1 copy one parent, and others mix in proportion") {
  Stage stage = wide_stage();
  for (const std::string name : {"uniform", "neuron", "layer"}) {
    INFO(name);
    CHECK(share_of(stage.cross(name + ":rate=0"), 0) == 1);
    CHECK(share_of(stage.cross(name + ":rate=1"), 1) == 1);
    double share = 0;
    for (int repeat = 0; repeat < 200; ++repeat)
      share += stage.cross(name + ":rate=0.25").back() / 200;
    CHECK(share == Approx(0.25).margin(0.1));
  }
  CHECK(share_of(stage.cross("uniform:rate=0.25"), 1) == Approx(0.25).margin(0.015));
}

TEST_CASE("point crossovers make exactly their cuts, anywhere inside the genome") {
  Stage stage;
  for (const auto& [spec, points] : {std::pair{"one_point", 1U}, {"k_point:points=5", 5U}}) {
    std::set<std::size_t> seen;
    for (int repeat = 0; repeat < 600; ++repeat) {
      const auto cuts = cuts_in(stage.cross(spec));
      REQUIRE(cuts.size() == points);
      seen.insert(cuts.begin(), cuts.end());
    }
    CHECK(seen.size() == stage.genes() - 1);
  }
  CHECK(cuts_in(stage.cross("k_point:points=200")).size() == stage.genes() - 1);
}

TEST_CASE("neuron and layer crossovers keep each unit whole, bias included") {
  Stage stage;
  const auto whole = [](ConstGenes unit) { return all_near(unit, 0) || all_near(unit, 1); };
  for (int repeat = 0; repeat < 10; ++repeat) {
    const auto by_neuron = stage.cross("neuron"), by_layer = stage.cross("layer");
    for (const Layer& layer : stage.evaluator.network.layers) {
      CHECK(whole(layer.genes(ConstGenes(by_layer))));
      for (std::size_t n = 0; n < layer.neurons; ++n)
        CHECK(whole(layer.neuron(ConstGenes(by_neuron), n)));
    }
  }
}

TEST_CASE("blend crossover is uniform on the widened interval") {
  CHECK(follows(wide_stage().cross("blx:alpha=0.5"), uniform(-0.5, 1.5)));
}

TEST_CASE("simulated binary crossover has the published spread") {
  const auto spread = [](double beta) {
    return beta < 1 ? std::pow(beta, 3) / 2 : 1 - std::pow(beta, -3) / 2;
  };
  Stage stage = wide_stage();
  CHECK(follows(stage.cross("sbx:eta=2,swap=0"), [&](double x) { return 1 - spread(1 - 2 * x); }));
  CHECK(follows(stage.cross("sbx:eta=2,swap=0.5"), [&](double x) {
    return 0.5 + std::copysign(spread(std::abs(2 * x - 1)), x - 0.5) / 2;
  }));
}

TEST_CASE("differential crossover adds the scaled difference at its rate") {
  Stage stage = wide_stage();
  stage.selected = {1, 2, 0};
  CHECK(all_near(stage.cross("differential:factor=0.75,rate=1"), 2.5));
  CHECK(all_near(stage.cross("differential:rate=0"), 1));
  CHECK(share_of(stage.cross("differential:factor=1,rate=0.3"), 3) == Approx(0.3).margin(0.015));
}

TEST_CASE("iso+line is a normal step along the line plus a Gaussian mutation") {
  Stage stage;
  std::vector<float> steps;
  for (int repeat = 0; repeat < 1000; ++repeat) {
    const auto child = stage.cross("iso_line:sigma_iso=0");
    REQUIRE(all_near(child, child[0]));
    steps.push_back(child[0]);
  }
  CHECK(follows(steps, normal(0.2)));

  Stage wide = wide_stage();
  wide.selected = {0, 0};
  CHECK(follows(wide.cross("iso_line:sigma_iso=0.01"), normal(0.01)));
}

TEST_CASE("a random mate is a fresh network") {
  Stage stage = wide_stage();
  CHECK(follows(stage.cross("random_mate:mix=weighted,share=0.25"), uniform(-0.25, 0.25)));
  auto child = stage.cross("random_mate:share=0.25");
  CHECK(share_of(child, 0) == Approx(0.75).margin(0.015));
  std::erase(child, 0);
  CHECK(follows(child, uniform(-1, 1)));
}

TEST_CASE("aligned crossover of a network and its shuffled copy gives that network") {
  Stage stage({1, 2}, 3, {7, 6}, 2);
  auto& rows = stage.parents.rows;
  stage.random.fill_normal(rows[0], 0.7F);
  std::fill_n(rows[0].begin(), 3, 0);  // one constant neuron, which is matched by elimination
  rows[1] = shuffle_neurons(stage.evaluator.network, rows[0], stage.random);
  REQUIRE(rows[1] != rows[0]);
  for (const std::string share : {"-0.25", "0.5", "1"}) {
    const auto child = stage.cross("aligned:share=" + share);
    for (std::size_t i = 0; i < child.size(); ++i)
      CHECK(child[i] == Approx(rows[0][i]).margin(1e-6));
  }
}

TEST_CASE("alignment leaves the second parent's function alone") {
  Stage stage({1, 2}, 3, {7, 6});
  for (auto& row : stage.parents.rows) stage.random.fill_normal(row, 0.7F);
  const auto child = stage.cross("aligned:share=1");
  CHECK(child != stage.parents.rows[1]);
  for (const auto& input : stage.evaluator.inputs)
    CHECK(stage.evaluator.forward(child, input).back() ==
          Approx(stage.evaluator.forward(stage.parents.rows[1], input).back()));
}

TEST_CASE("the assignment is as cheap as the best of all permutations") {
  Random random(1, Purpose::trainer);
  for (int repeat = 0; repeat < 120; ++repeat) {
    const std::size_t size = 1 + repeat % 6;
    std::vector<float> costs(size * size);
    for (float& cost : costs) cost = random.below(repeat < 60 ? 3 : 1000) - 1.0F;
    const auto total = [&](const std::vector<Index>& columns) {
      float sum = 0;
      for (std::size_t row = 0; row < size; ++row) sum += costs[row * size + columns[row]];
      return sum;
    };
    std::vector<Index> found(size), tried(size);
    cheapest_assignment(costs, found);
    std::iota(tried.begin(), tried.end(), 0);
    REQUIRE(std::ranges::is_permutation(found, tried));
    float cheapest = total(tried);
    while (std::ranges::next_permutation(tried).found) cheapest = std::min(cheapest, total(tried));
    CHECK(total(found) == cheapest);
  }
}

TEST_CASE("operators that need rows or gradients are unsuited to episodes") {
  Stage stage;
  stage.evaluator.known.rows = 0;
  stage.evaluator.known.differentiable = false;
  CHECK_THROWS_AS(stage.make<Crossover>("aligned"), Unsuited);
  CHECK_THROWS_AS(stage.make<Mutation>("safe"), Unsuited);
  CHECK_THROWS_AS(stage.make<Mutation>("gradient"), Unsuited);
}

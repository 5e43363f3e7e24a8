// Every way to score networks gives the same bits.

#include "brood/network/forward.hpp"
#include "brood/network/side_by_side.hpp"
#include "network/reference.hpp"
#include "support/each_simd.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// Networks that differ, each in memory that ends with its last gene.
struct Group {
  reference::Case example;
  Tiles tiles;
  std::vector<std::vector<float>> genomes;

  Group(const Layout& layout, std::size_t rows, std::size_t count)
      : example(layout, rows),
        tiles(layout.inputs(), example.softmax() ? 1 : layout.outputs()),
        genomes(count, example.genes) {
    tiles.assign(example.rows.inputs, example.rows.targets);
    for (std::size_t n = 1; n < count; ++n)
      Random(n, Purpose::mutation).add_normal(genomes[n], 0.1F);
  }

  /// Each network's cases, followed by its loss.
  template <class Score>
  std::vector<std::vector<float>> results(const Score& score) const {
    std::vector cases(genomes.size(), std::vector<float>(tiles.rows()));
    std::vector<LossRequest> requests;
    requests.reserve(genomes.size());
    for (std::size_t n = 0; n < genomes.size(); ++n) requests.push_back({genomes[n], cases[n]});
    score(requests);
    for (std::size_t n = 0; n < genomes.size(); ++n) cases[n].push_back(requests[n].loss);
    return cases;
  }

  auto one_by_one() const {
    return results([&](std::span<LossRequest> all) {
      for (LossRequest& each : all)
        each.loss = mean_loss(example.layout, each.genes, tiles, each.cases);
    });
  }
  auto side_by_side() const {
    return results(
        [&](std::span<LossRequest> all) { score_side_by_side(example.layout, tiles, all); });
  }
};

Layout random_layout(Random& random) {
  const auto pick = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  using enum Activation;
  std::vector<std::size_t> hidden(random.below(3));
  for (std::size_t& width : hidden) width = pick({1, 3, 7, 8, 16, 17, 21, 26, 35});
  const std::size_t inputs = pick({1, 2, 3, 4, 5, 6, 150});
  const std::size_t outputs = pick({1, 1, 2, 5});
  const Activation activation = pick({sigmoid, tanh, relu, leaky_relu});
  return {inputs, hidden, outputs, activation,
          outputs > 1 ? pick({softmax, linear}) : pick({sigmoid, linear})};
}

}  // namespace

TEST_CASE("random shapes score alike alone and side by side, and match the reference") {
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    CAPTURE(seed);
    Random random(seed, Purpose::data);
    const std::size_t rows = 16 * random.below(seed % 4 == 0 ? 8 : 2) + 1 + random.below(6);
    const Group group(random_layout(random), rows, 1 + random.below(19));
    const auto expected = group.one_by_one();
    CHECK(expected[0].back() == Approx(group.example.loss(group.example.weights())).epsilon(1e-4));
    for_each_simd([&] {
      CHECK((group.one_by_one() == expected));
      CHECK((group.side_by_side() == expected));
    });
  }
}

TEST_CASE("a broken network spoils no neighbour's loss") {
  Group group({2, {5}, 1, Activation::tanh, Activation::sigmoid}, 9, 16);
  const auto expected = group.one_by_one();
  group.genomes[3][0] = std::nanf("");
  for_each_simd([&] {
    auto results = group.side_by_side();
    CHECK(std::isnan(results[3].back()));
    results[3] = expected[3];
    CHECK((results == expected));
  });
}

TEST_CASE("networks that share stretches of rows score as they do alone") {
  const Group group({3, {4}, 2, Activation::relu, Activation::softmax}, 5000, 3);
  const auto together = [&](std::span<LossRequest> all) {
    mean_losses(group.example.layout, group.tiles, all);
  };
  CHECK((group.results(together) == group.one_by_one()));
  CHECK(group.one_by_one()[0].back() == Approx(group.example.loss(group.example.weights())));
}

// Low-rank children against their definition, in double precision.

#include "brood/network/low_rank_forward.hpp"
#include "brood/network/side_by_side.hpp"
#include "network/reference.hpp"
#include "support/each_simd.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// Random children of a random network, on random rows.
struct Brood {
  reference::Case example;
  Tiles tiles;
  LowRankChildren children;

  Brood(const Layout& shape, std::size_t rows, Random& random)
      : example(shape, rows), tiles(shape.inputs(), example.softmax() ? 1 : shape.outputs()) {
    const Layout& layout = example.layout;
    tiles.assign(example.rows.inputs, example.rows.targets);
    const std::size_t count = 1 + random.below(21);
    const std::size_t family = 1 + random.below(5);
    children.resize(layout, count, family, random.chance(0.7F) ? 1 : 3);
    children.base.assign(example.genes.begin(), example.genes.end());
    if (random.chance(0.5F)) {
      children.direction.resize(layout.size());
      children.reaches.resize(count);
      random.fill_normal(children.direction, 0.05F);
      random.fill_uniform(children.reaches, 0, 1);
    }
    for (std::size_t index = 0; index < children.families(); ++index) {
      const Family own = children.family(index);
      random.fill_normal(own.all_neurons(0, own.size()));
      for (std::size_t i = 0; i < layout.layers.size() * children.rank(); ++i)
        random.fill_normal(own.inputs(i / children.rank(), i % children.rank()), 0.05F);
    }
  }

  std::vector<double> noise(std::size_t child) {
    const Family own = children.family(child / children.family_size());
    std::vector<double> genes;
    for (std::size_t l = 0; const Layer& layer : example.layout.layers) {
      for (std::size_t at = 0; at < layer.size(); ++at) {
        genes.push_back(0);
        for (std::size_t k = 0; k < own.rank(); ++k)
          genes.back() +=
              double{own.neurons(child - own.first_child(), l, k)[at / layer.neuron_size()]} *
              own.inputs(l, k)[at % layer.neuron_size()];
      }
      ++l;
    }
    return genes;
  }
  std::vector<double> weights(std::size_t child) {
    std::vector<double> genes = noise(child);
    for (std::size_t i = 0; i < genes.size(); ++i) {
      genes[i] += children.base[i];
      if (!children.direction.empty()) genes[i] += children.reaches[child] * children.direction[i];
    }
    return genes;
  }
  std::vector<float> written(std::size_t child) const {
    std::vector<float> genes(example.layout.size());
    children.write(child, genes);
    return genes;
  }

  /// The losses, and the cases.
  template <class Score>
  auto results(const Score& score) const {
    std::pair all{std::vector<double>(children.size()),
                  std::vector<float>(children.size() * tiles.rows())};
    score(children, tiles, std::span(all.first), std::span(all.second), Workers());
    return all;
  }
};

Brood random_brood(std::uint64_t seed) {
  Random random(seed, Purpose::data);
  const auto pick = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  using enum Activation;
  std::vector<std::size_t> hidden(pick({0, 1, 1, 1, 2, 3}));
  for (std::size_t& width : hidden) width = pick({1, 5, 16, 19, 70});
  const std::size_t inputs = pick({1, 3, 15, 16, 40, 200});
  const std::size_t outputs = pick({1, 2, 5, 7, 12, 13});
  const Activation activation = pick({sigmoid, tanh, relu, relu, relu, leaky_relu});
  const Activation output =
      outputs > 1 ? pick({softmax, softmax, linear}) : pick({sigmoid, linear});
  const std::size_t rows = pick({1, 17, 64, 81, 112});
  return {{inputs, hidden, outputs, activation, output}, rows, random};
}

constexpr auto shared_way = [](const LowRankChildren& children, const Tiles& tiles, auto... rest) {
  low_rank_losses(
      children, [&]() -> const Tiles& { return tiles; }, tiles.rows(), rest...);
};

template <class A, class B>
double largest_difference(const A& a, const B& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    largest = std::max(largest, std::abs(a[i] - double{b[i]}));
  return largest;
}

}  // namespace

TEST_CASE("low-rank children score as their written-out networks do, on every instruction set") {
  std::size_t failed_controls = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    CAPTURE(seed);
    Brood own = random_brood(seed);
    const auto [losses, cases] = own.results(shared_way);
    const std::size_t rows = own.tiles.rows();
    for (const std::size_t child : {std::size_t{0}, losses.size() - 1}) {
      const std::vector<double> weights = own.weights(child);
      CHECK(largest_difference(own.written(child), weights) < 1e-6);
      CHECK(losses[child] == Approx(own.example.loss(weights)).epsilon(3e-5).margin(1e-5));
      CHECK(cases[(child + 1) * rows - 1] ==
            Approx(own.example.row_loss(weights, rows - 1)).epsilon(1e-4).margin(1e-5));
    }
    const double of_base = own.example.loss(own.example.weights());
    failed_controls += losses[0] == Approx(of_base).epsilon(3e-5).margin(1e-5) ? 0 : 1;
    check_same_on_each_simd([&] { return own.results(shared_way); });
  }
  CHECK(failed_controls > 55);
}

TEST_CASE("low-rank children side by side get the very losses of their written-out networks") {
  const auto side_by_side = [](auto... arguments) { score_side_by_side(arguments...); };
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    CAPTURE(seed);
    const Brood own = random_brood(seed);
    std::vector<double> expected(own.children.size());
    for (std::size_t child = 0; child < expected.size(); ++child)
      expected[child] = mean_loss(own.example.layout, own.written(child), own.tiles);
    for_each_simd([&] { CHECK(own.results(side_by_side).first == expected); });
  }
}

TEST_CASE("rows that take several rounds are all counted") {
  Random random(1, Purpose::data);
  Brood own({3, {4}, 2, Activation::relu, Activation::softmax}, 3500, random);
  CHECK(own.results(shared_way).first[0] == Approx(own.example.loss(own.weights(0))));
}

TEST_CASE("the weighted sum of the children's noise, and its length, match the definition") {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    CAPTURE(seed);
    Brood own = random_brood(seed);
    std::vector<float> weights(own.children.size());
    Random(seed, Purpose::selection).fill_normal(weights);
    std::vector<double> expected = own.example.weights();
    for (std::size_t child = 0; child < weights.size(); ++child)
      for (std::size_t i = 0; const double change : own.noise(child))
        expected[i++] += weights[child] * change;
    const auto sum = [&] {
      std::vector<float> genes = own.example.genes;
      own.children.add_weighted_noise(weights, genes, {});
      return genes;
    };
    CHECK(largest_difference(sum(), expected) < 1e-5);
    CHECK(largest_difference(own.example.genes, expected) > 1e-3);
    check_same_on_each_simd(sum);

    const std::vector<double> noise = own.noise(0);
    std::vector<float> added(noise.size());
    own.children.add_noise(0, added);
    CHECK(largest_difference(added, noise) < 1e-6);
    own.children.measure_noise(own.children.family(0));
    if (own.children.rank() == 1)
      CHECK(
          own.children.squared_noise[0] ==
          Approx(std::inner_product(noise.begin(), noise.end(), noise.begin(), 0.0)).epsilon(1e-4));
  }
}

TEST_CASE("a broken low-rank child has no loss, and spoils no sibling's") {
  Random random(3, Purpose::data);
  Brood own({20, {8}, 3, Activation::relu, Activation::softmax}, 40, random);
  std::vector<double> expected = own.results(shared_way).first;
  REQUIRE(expected.size() > 1);
  own.children.family(0).neurons(0, 0)[2] = std::nanf("");
  for_each_simd([&] {
    std::vector<double> losses = own.results(shared_way).first;
    CHECK(std::isnan(losses[0]));
    losses[0] = expected[0];
    CHECK(losses == expected);
  });
}

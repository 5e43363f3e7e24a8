#include <limits>

#include "brood/network/backprop.hpp"
#include "brood/network/forward.hpp"
#include "brood/network/initialise.hpp"
#include "network/reference.hpp"
#include "support/each_simd.hpp"

using namespace brood;
using namespace brood::testing;
constexpr auto leaky_relu = Activation::leaky_relu;
constexpr auto linear = Activation::linear;
constexpr auto relu = Activation::relu;
constexpr auto sigmoid = Activation::sigmoid;
constexpr auto softmax = Activation::softmax;
using reference::Case;

namespace {

Tiles tiles_of(const Case& c) {
  Tiles tiles(c.layout.inputs(), c.softmax() ? 1 : c.layout.outputs());
  tiles.assign(c.rows.inputs, c.rows.targets);
  return tiles;
}

/// The weights after `steps` steps on all rows.
std::vector<float> descended(const Case& c, Backprop& net, DescentSettings settings,
                             int steps = 1) {
  settings.batch = 0;
  net.load(c.layout, c.genes);
  net.start_descent(settings);
  for (int step = 0; step < steps; ++step) net.descend(c.rows, c.all);
  std::vector<float> genes(c.genes.size());
  net.unpack(net.weights, genes);
  return genes;
}

/// The largest gap to finite differences, on up to about 60 genes from across the genome.
template <class Function>
double gap(const Case& c, const std::vector<float>& gradient, const Function& function) {
  double largest = 0;
  for (std::size_t i = 0; i < gradient.size(); i += gradient.size() / 60 + 1)
    largest = std::max(largest, std::abs(gradient[i] - reference::slope(c.weights(), i, function)));
  return largest;
}

}  // namespace

TEST_CASE("activations are accurate to about 1e-6 everywhere") {
  std::vector<float> inputs;
  for (int i = -15000; i <= 15000; ++i) inputs.push_back(static_cast<float>(i) / 1000);
  inputs.insert(inputs.end(), {1e30F, -1e30F});
  std::vector<float> outputs(inputs.size());
  const Activation activation = GENERATE(sigmoid, Activation::tanh);
  for_each_simd([&] {
    predict({1, {}, 1, activation, activation}, std::vector<float>{1, 0}, inputs, outputs);
    double largest = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      largest =
          std::max(largest, std::abs(outputs[i] - reference::activate(activation, inputs[i])));
    CHECK(largest < (activation == sigmoid ? 3e-7 : 1.5e-6));
  });
}

TEST_CASE("forward passes match a double-precision reference, with the same bits everywhere") {
  struct Shape {
    std::size_t rows, inputs;
    std::vector<std::size_t> hidden;
    std::size_t outputs;
  };
  const Activation hidden = GENERATE(sigmoid, Activation::tanh, relu, leaky_relu);
  const Activation output = GENERATE(linear, sigmoid, softmax);
  for (const Shape& shape : {Shape{1, 1, {1}, 2},
                             {17, 3, {5, 19}, 3},
                             {81, 2, {}, 2},
                             {5, 1000, {7}, 2},
                             {131, 4, {110, 6}, 18},
                             {1700, 2, {3}, 2}}) {
    CAPTURE(hidden, output, shape.rows);
    const Case c({shape.inputs, shape.hidden, shape.outputs, hidden, output}, shape.rows);
    const double expected = c.loss(c.weights());
    const double last_row = c.row_loss(c.weights(), shape.rows - 1);
    const std::vector<double> last = c.outputs(c.weights(), shape.rows - 1);
    check_same_on_each_simd([&] {
      std::vector<float> cases(shape.rows), outputs(shape.rows * shape.outputs);
      const double loss = mean_loss(c.layout, c.genes, tiles_of(c), cases);
      CHECK(loss == Approx(expected).epsilon(2e-5));
      CHECK(cases.back() == Approx(last_row).margin(2e-5));
      predict(c.layout, c.genes, c.rows.inputs, outputs);
      double total = 0;
      for (const double logit : last) total += std::exp(logit);
      CHECK(outputs.back() ==
            Approx(c.softmax() ? std::exp(last.back()) / total : last.back()).margin(1e-5));
      return std::tuple(loss, cases, outputs);
    });
  }
}

TEST_CASE("logits of 1e4 give a finite loss, and a NaN weight never does") {
  Case c({2, {3}, 3, GENERATE(Activation::tanh, relu, sigmoid, leaky_relu), softmax}, 20);
  c.genes.back() = 1e4F;
  for_each_simd([&] {
    CHECK(mean_loss(c.layout, c.genes, tiles_of(c)) == Approx(c.loss(c.weights())));
    for (std::size_t i = 0; i < c.genes.size(); ++i) {
      std::vector<float> genes = c.genes;
      genes[i] = std::numeric_limits<float>::quiet_NaN();
      CHECK(std::isnan(mean_loss(c.layout, genes, tiles_of(c))));
    }
  });
}

TEST_CASE("gradients match finite differences, with L2 and a fixed dropout mask") {
  const Activation hidden = GENERATE(sigmoid, Activation::tanh, relu, leaky_relu);
  const Activation output = GENERATE(linear, sigmoid, softmax);
  const auto [rows, dropout] =
      GENERATE(std::pair(1, 0.0F), std::pair(1, 0.3F), std::pair(17, 0.3F), std::pair(70, 0.0F));
  CAPTURE(hidden, output, rows, dropout);
  Case c({3, {18, 4}, 3, hidden, output}, rows);
  const DescentSettings settings{.learning_rate = 1, .l2 = 0.1F, .dropout = dropout};

  Backprop net;
  std::vector<float> gradient = descended(c, net, settings);
  for (std::size_t i = 0; i < gradient.size(); ++i) gradient[i] = c.genes[i] - gradient[i];
  for (std::size_t l = 0; dropout > 0 && l < 2; ++l) {
    const Backprop::Stage& stage = net.stages[l];
    auto& mask = c.masks.emplace_back();
    for (int row = 0; row < rows; ++row)
      for (std::size_t n = 0; n < stage.layer.neurons; ++n)
        mask.push_back(net.masks[stage.values + row * stage.width + n] == 0 ? 0
                                                                            : 1 / (1.0 - dropout));
  }
  if (dropout > 0 && rows > 1)
    CHECK(static_cast<double>(std::ranges::count(c.masks[0], 0.0)) / (18 * rows) ==
          Approx(dropout).margin(0.1));
  CHECK(gap(c, gradient, [&](const auto& weights) { return c.loss(weights, 0.1); }) < 2e-5);
  check_same_on_each_simd([&] {
    Backprop fresh;
    return descended(c, fresh, settings, 2);
  });
}

TEST_CASE("summed gradients of the loss and of an output match finite differences") {
  const Activation output = GENERATE(sigmoid, softmax);
  for (const Case& c : {Case({1000, {1}, 2, Activation::tanh, output}, 3),
                        Case({1, {100, 2}, 20, Activation::tanh, output}, 2),
                        Case({2, {130, 150}, 2, Activation::tanh, output}, 2)}) {
    Backprop net;
    std::vector<float> gradient(c.genes.size());
    const auto rows = static_cast<double>(c.all.size());
    net.load(c.layout, c.genes);
    CHECK(net.accumulate(c.rows, c.all) == Approx(rows * c.loss(c.weights())));
    net.unpack(net.gradient, gradient);
    CHECK(gap(c, gradient, [&](const auto& weights) { return rows * c.loss(weights); }) < 3e-5);

    net.load(c.layout, c.genes);
    net.accumulate_output(c.rows, c.all, 1);
    net.unpack(net.gradient, gradient);
    CHECK(gap(c, gradient, [&](const auto& weights) {
            double total = 0;
            for (const Index row : c.all) total += c.outputs(weights, row)[1];
            return total;
          }) < 3e-5);

    const auto probability = [&](const auto& weights) {
      const std::vector<double> out = c.outputs(weights, 0);
      double total = 0;
      for (const double logit : out) total += std::exp(logit);
      return c.softmax() ? std::exp(out[0]) / total : out[0];
    };
    std::vector<float> first_output(c.layout.outputs());
    first_output[0] = 1;
    net.load(c.layout, c.genes);
    CHECK(net.forward({c.rows.inputs.data(), c.layout.inputs()})[0] ==
          Approx(probability(c.weights())));
    net.backward(first_output);
    net.unpack(net.gradient, gradient);
    CHECK(gap(c, gradient, probability) < 3e-5);
  }
}

TEST_CASE("momentum and Adam follow their textbook rules") {
  const Case c({2, {3}, 2, Activation::tanh, linear}, GENERATE(1, 9, 100));
  const bool adam = GENERATE(false, true);
  std::vector<double> weights = c.weights(), first(weights.size()), second(weights.size());
  for (int step = 1; step <= 4; ++step) {
    const std::vector<double> before = weights;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double g = reference::slope(before, i, [&](const auto& w) { return c.loss(w, 0.01); });
      first[i] = 0.9 * first[i] + (adam ? 0.1 * g : -0.05 * g);
      second[i] = 0.999 * second[i] + 0.001 * g * g;
      weights[i] += adam ? -0.05 * first[i] / (1 - std::pow(0.9, step)) /
                               (std::sqrt(second[i] / (1 - std::pow(0.999, step))) + 1e-3)
                         : first[i];
    }
  }
  Backprop net;
  const std::vector<float> genes =
      descended(c, net,
                {.rule = adam ? DescentSettings::Rule::adam : DescentSettings::Rule::sgd,
                 .learning_rate = 0.05F,
                 .epsilon = 1e-3F,
                 .l2 = 0.01F},
                4);
  for (std::size_t i = 0; i < genes.size(); ++i) CHECK(genes[i] == Approx(weights[i]).margin(2e-5));
}

TEST_CASE("first weights fill the range that their rule gives") {
  const Layout layout(100, {}, 50, relu, linear);
  for (const auto& [init, bound] :
       {std::pair("uniform", 2.0), {"xavier", 0.4}, {"he", 2 * std::sqrt(0.06)}}) {
    std::vector<float> genes(layout.size());
    Random random(1, Purpose::initialisation);
    initialise(layout, {.init = init, .init_range = 2}, genes, random);
    CHECK(std::ranges::max(genes) == Approx(bound).epsilon(0.005));
    CHECK(std::ranges::min(genes) == Approx(-bound).epsilon(0.005));
  }
}

// A wide family of made-up tables, on which the defaults for rows were tuned. `instance` decides
// the shape of the rule, its size and its noise, so whole problems can be kept out of any tuning.
//   brood train --plugin generated_tables.cpp --problem generated:instance=3
#include <brood/plugin.hpp>
#include <numeric>

namespace {

using brood::Random;

enum class Rule { network, peaks, waves, clusters, linear, tree, products, count };

/// One table's rule: from standardised inputs to a score for each output.
class Table {
 public:
  explicit Table(std::size_t instance)
      : random_(instance, brood::Purpose::data),
        rule_(static_cast<Rule>(instance % static_cast<int>(Rule::count))) {
    rows = log_uniform(150, 50'000);
    const bool wide = rule_ == Rule::linear || rule_ == Rule::clusters;
    inputs = wide ? log_uniform(8, 150) : log_uniform(4, 30);
    classes = rule_ == Rule::clusters ? log_uniform(3, 12) : random_.chance(0.5F) ? 2 : 1;
    noise = random_.chance(0.3F) ? 0 : random_.uniform(0.05F, 0.5F);
    numbers_.resize(32 * (inputs + 2));
    random_.fill_normal(numbers_);
  }

  float score(std::span<const float> x) const {
    const auto& k = numbers_;
    switch (rule_) {
      case Rule::network:
        return sum(8, [&](std::size_t n) { return k[n] * std::tanh(2 * project(n, x)); });
      case Rule::peaks:
        return (2 + x[1]) * (x[2] > 1.3F ? 0.2F : 1) * sum(3, [&](std::size_t n) {
                 return std::exp(-std::pow(x[0] - std::tanh(k[n]), 2.0F) * 20 *
                                 (1 + std::abs(k[n + 3])));
               });
      case Rule::waves:
        return std::sin((2 + k[0] / 3) * x[0] + k[1]) + x[1] * x[2] +
               std::cos((2.5F + k[2] / 3) * x[3]);
      case Rule::tree:
        return sum(5, [&](std::size_t n) {
          return x[n % inputs] > k[n] / 2 && x[(n + 1) % inputs] < k[n + 8] / 2 ? k[n + 16] : 0;
        });
      case Rule::products:
        return sum(4, [&](std::size_t n) { return k[n] * x[n] * x[(n + 1) % inputs]; }) +
               std::abs(x[0]);
      default: return project(0, x);
    }
  }

  /// Draws a row's inputs. Returns its class if that comes first, as in clusters, and otherwise -1.
  int draw(std::span<float> x, Random& random) const {
    if (rule_ != Rule::clusters) return random.fill_uniform(x, -1.73F, 1.73F), -1;
    const std::size_t cluster = random.below(2 * classes);
    const float apart = std::min(0.9F, 3 / std::sqrt(static_cast<float>(inputs)));
    random.fill_normal(x, std::sqrt(1 - apart * apart));
    for (std::size_t i = 0; i < inputs; ++i) x[i] += apart * numbers_[(cluster + 1) * inputs + i];
    return static_cast<int>(cluster % classes);
  }

  std::size_t rows, inputs, classes;  // 1 class stands for an amount
  float noise;

 private:
  std::size_t log_uniform(float low, float high) {
    return static_cast<std::size_t>(low * std::pow(high / low, random_.uniform()));
  }
  template <class Term>
  static float sum(std::size_t count, const Term& term) {
    float total = 0;
    for (std::size_t n = 0; n < count; ++n) total += term(n);
    return total;
  }
  float project(std::size_t n, std::span<const float> x) const {
    return brood::dot(x, std::span(numbers_).subspan(32 + n * inputs, inputs)) /
           std::sqrt(static_cast<float>(inputs));
  }

  Random random_;
  Rule rule_;
  std::vector<float> numbers_;
};

struct Generated {
  std::size_t instance = 1;

  void declare(brood::Parameters& parameters) {
    parameters.add("instance", instance, {0, 1e6}, "which table");
  }
  static void network(brood::NetworkSettings& settings) {  // that of a file
    settings.hidden = {32};
    settings.activation = "relu";
  }

  brood::Dataset dataset(std::uint64_t seed) const {
    const Table table(instance);
    Random random(seed, brood::Purpose::data, instance);
    std::vector<float> inputs(table.rows * table.inputs);
    std::vector<float> targets(table.rows);
    bool drawn_by_class = false;
    for (std::size_t row = 0; row < table.rows; ++row) {
      const auto x = std::span(inputs).subspan(row * table.inputs, table.inputs);
      const int label = table.draw(x, random);
      drawn_by_class = label >= 0;
      targets[row] = drawn_by_class ? static_cast<float>(label) : table.score(x);
    }
    if (!drawn_by_class) {
      const auto rows = static_cast<float>(table.rows);
      const float mean = std::reduce(targets.begin(), targets.end()) / rows;
      for (float& target : targets) target -= mean;
      const float deviation = std::sqrt(brood::dot(targets, targets) / rows);
      for (float& target : targets) {
        target = target / deviation + table.noise * random.normal();
        if (table.classes == 2) target = target > 0 ? 1 : 0;
      }
    }

    brood::Dataset data{.inputs = table.inputs, .outputs = table.classes};
    if (table.classes > 1) data.output = brood::Activation::softmax;
    for (std::size_t row = 0; row < table.rows; ++row) {
      brood::Rows& part = row % 5 == 3 ? data.validation : row % 5 == 4 ? data.test : data.train;
      const auto x = std::span(inputs).subspan(row * table.inputs, table.inputs);
      part.inputs.insert(part.inputs.end(), x.begin(), x.end());
      part.targets.push_back(targets[row]);
    }
    return data;
  }
};

}  // namespace

BROOD_PLUGIN(registry) { registry.add<Generated>("generated", "one of many made-up tables"); }

// The multiplication table from 1 x 1 to 9 x 9. Factors are mapped to [0, 1], and products to
// [0.095, 0.905], where a sigmoid does not saturate. An answer is right if it rounds to the
// product.

#include <fmt/format.h>

#include "brood/data/encoding.hpp"
#include "brood/plugin.hpp"

namespace {

struct Multiplication {
  static constexpr float lowest = 0.095F;
  static constexpr float unit = 0.81F / 80;  // one step of the product

  static std::array<float, 2> input(int a, int b) {
    return {static_cast<float>(a - 1) / 8, static_cast<float>(b - 1) / 8};
  }
  static float target(int product) { return lowest + unit * static_cast<float>(product - 1); }

  static void network(brood::NetworkSettings& settings) { settings.hidden = {16, 16}; }

  static brood::Dataset dataset(std::uint64_t) {
    brood::Dataset data{.inputs = 2,
                        .output = brood::Activation::sigmoid,
                        .tolerance = unit / 2,
                        .solved_when_all_right = true};
    for (int a = 1; a <= 9; ++a)
      for (int b = 1; b <= 9; ++b) {
        for (const float factor : input(a, b)) data.train.inputs.push_back(factor);
        data.train.targets.push_back(target(a * b));
      }
    brood::Encoding encoding = brood::plain_encoding(2, 1, 8);
    brood::Feature& product = encoding.targets[0];
    product.scale = 1.0 / unit;
    product.center = 1 - lowest * product.scale;
    product.is_whole = true;
    data.encoding = brood::encoding_to_json(encoding);
    return data;
  }

  static std::string show(brood::Network& network) {
    std::string text;
    int right = 0;
    for (int a = 1; a <= 9; ++a)
      for (int b = 1; b <= 9; ++b) {
        const float output = network.forward(input(a, b))[0];
        const bool ok = std::abs(output - target(a * b)) < unit / 2;
        right += ok ? 1 : 0;
        const std::string verdict =
            ok ? "ok" : fmt::format("no, {}", std::lround((output - lowest) / unit) + 1);
        const std::string cell = fmt::format("{}*{}={:<2} {}", a, b, a * b, verdict);
        text += b == 9 ? cell + '\n' : fmt::format("{:<14}", cell);
      }
    return text + fmt::format("accuracy: {}/81 ({:.1f}%)\n", right, right / 0.81);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Multiplication>("multiplication",
                               "the 81 products of 1 to 9; solved when all round correctly");
}

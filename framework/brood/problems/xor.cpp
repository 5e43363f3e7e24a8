// Parity: the class is 1 if an odd number of the inputs (each -1 or 1) is on.

#include <bit>

#include "brood/data/encoding.hpp"
#include "brood/plugin.hpp"

namespace {

struct Parity {
  std::size_t bits = 2;

  void declare(brood::Parameters& parameters) {
    parameters.add("bits", bits, {2, 16}, "inputs; there are 2^bits rows");
  }

  void network(brood::NetworkSettings& settings) const { settings.hidden = {4 * bits}; }

  brood::Dataset dataset(std::uint64_t) const {
    brood::Dataset data{.inputs = bits,
                        .outputs = 2,
                        .output = brood::Activation::softmax,
                        .solved_when_all_right = true};
    for (unsigned row = 0; row < 1U << bits; ++row) {
      for (std::size_t bit = 0; bit < bits; ++bit)
        data.train.inputs.push_back((row >> bit & 1) != 0 ? 1 : -1);
      data.train.targets.push_back(std::popcount(row) % 2);
    }
    // A saved model takes bits that are 0 or 1.
    data.encoding = brood::encoding_to_json(brood::plain_encoding(bits, 0.5, 0.5, 2));
    return data;
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Parity>("xor", "the parity of some bits; solved when every row is right");
}

#pragma once

#include "brood/core/layout.hpp"
#include "brood/core/random.hpp"

namespace brood {

/// Draws each layer's weights and biases from U[-bound, bound). The bound is `init_range` times:
/// 1 (uniform), sqrt(6 / (inputs + neurons)) (Glorot and Bengio, 2010), or sqrt(6 / inputs)
/// (He, Zhang, Ren and Sun, 2015). With `normal`, as in Deep GA's code, biases are 0 and weights
/// have the standard deviation init_range / sqrt(inputs), or a tenth of that in the output layer.
void initialise(const Layout& layout, const NetworkSettings& settings, Genes genes, Random& random);

}  // namespace brood

#pragma once

#include <memory>

#include "brood/sdk/problem.hpp"

namespace brood {

/// A trained network, for a problem's own code. It is for the calling thread alone.
std::unique_ptr<Network> make_network(const NetworkSettings& settings, const Layout& layout,
                                      ConstGenes genes);

}  // namespace brood

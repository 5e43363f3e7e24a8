#pragma once

#include <functional>
#include <memory>
#include <span>

#include "brood/sdk/problem.hpp"

namespace brood {

/// The Registry::Entry::method of a problem that opens a batch task.
inline constexpr const char* batch_method = "losses";

/// Plays one episode with all of the genomes. The last argument receives a row for each: its loss,
/// and then each of Facts::metrics.
using BatchFitness = std::function<void(std::span<const ConstGenes>, Random&, std::span<double>)>;

/// The task of a fitness function that takes a whole generation, of plain vectors or of dense
/// networks. Only a plain vector may have a `gradient`.
std::shared_ptr<Task> make_batch_task(BatchFitness fitness, const VectorGradient& gradient,
                                      const Facts& facts, const NetworkSettings& network,
                                      std::uint64_t seed);

}  // namespace brood

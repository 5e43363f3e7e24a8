#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "brood/core/archive.hpp"
#include "brood/core/loss_request.hpp"
#include "brood/core/vectors.hpp"

namespace brood {

/// The candidate with the lowest loss so far, and the earliest of equals.
struct alignas(128) BestCandidate {
  double loss = std::numeric_limits<double>::quiet_NaN();
  std::size_t index = 0;  ///< Among the candidates that it was asked for with.
  Floats genes;
  std::vector<double> metrics;

  bool found() const { return loss == loss; }
  bool loses_to(double other_loss, std::size_t other_index) const {
    return better(other_loss, loss) || (other_loss == loss && other_index < index);
  }
  void take(const LossRequest& scored, std::size_t its_index) {
    loss = scored.exact_loss;
    index = its_index;
    genes.assign(scored.genes.begin(), scored.genes.end());
    metrics.assign(scored.metrics.begin(), scored.metrics.end());
  }
  void archive(Archive& archive) { archive(loss, genes, metrics); }
};

}  // namespace brood

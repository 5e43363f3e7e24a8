#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "brood/core/archive.hpp"
#include "brood/core/genes.hpp"

namespace brood {

/// Adam (Kingma and Ba, 2015) on a flat vector. Backpropagation fuses the same rule into its
/// kernels.
class Adam {
 public:
  Adam() = default;
  explicit Adam(std::size_t genes, float beta1 = 0.9F, float beta2 = 0.999F, float epsilon = 1e-8F)
      : beta1_(beta1), beta2_(beta2), epsilon_(epsilon), mean_(genes), mean_square_(genes) {}

  /// Moves `genes` against gradient + l2 * genes.
  void step(Genes genes, ConstGenes gradient, float learning_rate, float l2 = 0) {
    const float first = 1 - beta1_, second = 1 - beta2_, epsilon = epsilon_;
    mean_weight_ += first * (1 - mean_weight_);
    square_weight_ += second * (1 - square_weight_);
    const float rate = learning_rate * std::sqrt(square_weight_) / mean_weight_;
    for (std::size_t i = 0; i < genes.size(); ++i) {
      const float slope = gradient[i] + l2 * genes[i];
      mean_[i] += first * (slope - mean_[i]);
      mean_square_[i] += second * (slope * slope - mean_square_[i]);
      genes[i] -= rate * mean_[i] / (std::sqrt(mean_square_[i]) + epsilon);
    }
  }

  void archive(Archive& archive) { archive(mean_, mean_square_, mean_weight_, square_weight_); }

 private:
  float beta1_ = 0, beta2_ = 0, epsilon_ = 0;
  Floats mean_, mean_square_;
  float mean_weight_ = 0;  ///< 1 - beta^t, the correction for starting from 0.
  float square_weight_ = 0;
};

}  // namespace brood

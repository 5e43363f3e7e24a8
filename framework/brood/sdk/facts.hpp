#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "brood/core/layout.hpp"

namespace brood {

/// A value that a fitness function reports beside its loss.
struct UserMetric {
  /// An `objective` is minimised, as the loss is. A `descriptor` says how a solution behaves, and
  /// has no better side.
  enum Role { lower_is_better, higher_is_better, objective, descriptor };

  std::string name;
  Role role = lower_is_better;
};

/// The general properties of a run, which defaults may follow. They never say which problem it is.
struct Facts {
  // A problem states these. They do not depend on the seed.
  std::size_t inputs = 1;
  std::size_t outputs = 1;
  Activation output = Activation::linear;  ///< softmax means classification.
  bool differentiable = false;
  std::string why_no_gradient = "the problem does not declare itself differentiable";
  std::size_t rows = 0;         ///< Training rows; 0 if the fitness comes from episodes.
  std::size_t episodes = 1;     ///< Without rows: the episodes in one fitness call by default.
  std::size_t steps = 1;        ///< Without rows: roughly the forward passes in one episode.
  bool noisy = false;           ///< Episodes start at random, so a fitness is only a sample.
  bool has_validation = false;  ///< Models are chosen on held-out rows or episodes.

  // The engine adds these.
  std::size_t weights = 0;     ///< Genes in a genome.
  std::size_t population = 0;  ///< For operators: the size of the population that they serve.
  std::size_t batch = 0;       ///< For operators: rows or episodes in one fitness call.

  // A problem may also state these.
  std::optional<double> goal{};       ///< It is solved at this loss or a lower one.
  std::vector<UserMetric> metrics{};  ///< What its `loss` writes to its last argument, in order.
  /// With `noisy`: the test episodes. With 0 there are 100, or fewer after a short run.
  std::size_t test_episodes = 0;
  bool has_criterion = false;  ///< It can be solved, by `goal` or by a rule of its own.

  // And the engine these.
  Bounds bounds{};          ///< Those of a plain vector; empty for a network.
  bool warm_start = false;  ///< The run starts from a saved model.
  /// For the problem alone: that model's Dataset::encoding.
  std::string saved_encoding{};
  bool scored_by_caller = false;  ///< There is no fitness function to call; see Search.

  bool is_vector() const { return !bounds.empty(); }
  /// The rows or episodes in a batch that was asked to have `size`, or 0 for the usual whole.
  std::size_t batch_of(std::size_t size) const {
    if (rows == 0) return size == 0 ? episodes : size;
    return size == 0 || size > rows ? rows : size;
  }
  /// For operators: whether each generation is scored on other rows or episodes.
  bool batches_change() const { return noisy || batch < rows; }
};

}  // namespace brood

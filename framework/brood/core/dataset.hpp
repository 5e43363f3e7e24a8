#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "brood/core/layout.hpp"

namespace brood {

/// Examples, one after another.
struct Rows {
  std::vector<float> inputs;
  /// One value for each output; under softmax, one value a row: the class, counted from 0.
  std::vector<float> targets;
};

/// What a genetic algorithm minimises. Only `loss` has a gradient.
enum class Objective { loss, accuracy, balanced_accuracy, f1, absolute_error };

/// A problem made of examples, as the network sees them.
struct Dataset {
  std::size_t inputs = 1;
  std::size_t outputs = 1;  ///< Under softmax, the classes.
  Activation output = Activation::linear;
  Rows train{};
  Rows validation{};
  Rows test{};

  Objective objective = Objective::loss;
  /// Without softmax, a row is right if every output is nearer to its target than this. With 0,
  /// scores give R² instead of accuracy.
  float tolerance = 0;
  bool solved_when_all_right = false;  ///< On the training rows.
  float solved_below = 0;              ///< A training loss that counts as solved; 0 for none.
  /// One unit of output in the user's units, in which scores are reported.
  double target_scale = 1;

  std::string summary{};   ///< JSON for the record's `data`; may be empty.
  std::string encoding{};  ///< JSON that a saved model needs to read raw rows; may be empty.
  /// Sentences on what may make the scores misleading, for the record and the report.
  std::vector<std::string> notes{};

  std::size_t count(const Rows& rows) const { return rows.inputs.size() / inputs; }
};

}  // namespace brood

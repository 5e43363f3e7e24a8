#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "brood/data/read_options.hpp"
#include "brood/model/model.hpp"

namespace brood {

/// A model's answers for the rows of a file.
struct Predictions {
  /// Row after row: the probability of each class, or the outputs in the user's units.
  std::vector<double> outputs;
  /// A line for each column that holds categories that the model has not learned.
  std::string warnings;
};

/// Throws InputError.
Predictions predict_file(const Model& model, const std::filesystem::path& path,
                         const ReadOptions& options = {});

/// Hands `write` a CSV file in pieces: a header, then each row's prediction and its probabilities.
void write_csv(const Model& model, const Predictions& predictions,
               const std::function<void(std::string_view)>& write);

}  // namespace brood

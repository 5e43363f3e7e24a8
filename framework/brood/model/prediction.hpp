#pragma once

#include <filesystem>
#include <functional>
#include <span>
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

/// Whether the model's inputs are all plain numbers, and are all that its training rows had.
bool takes_plain_numbers(const Model& model);
/// For such a model: the same for rows of numbers, one after another, with NaN where one is
/// missing. `name` starts its errors.
Predictions predict_numbers(const Model& model, std::span<const double> rows,
                            const std::string& name);

/// Hands `write` a CSV file in pieces: a header, then each row's prediction and its probabilities.
void write_csv(const Model& model, const Predictions& predictions,
               const std::function<void(std::string_view)>& write);

}  // namespace brood

#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "brood/data/table.hpp"
#include "brood/data/whitening.hpp"

namespace brood {

/// How a training file wrote a column, so that new rows are read alike.
struct Notation {
  bool decimal_comma = false;
  bool has_thousands = false;
  std::optional<bool> month_first{};  ///< Nothing if its dates start with the year.
};

/// How one column becomes inputs of a network, or its outputs become a target.
struct Feature {
  std::string name;
  std::size_t position = 0;  ///< In the training file, from 0.
  CellType type = CellType::number;

  // A number, date or time is (value - origin - center) / scale to the network. A missing input is
  // 0.
  double center = 0;
  double scale = 1;
  /// Subtracted before the value is rounded to a float, so that a time stamp keeps its seconds. It
  /// is 0 where floats hold the values anyway.
  double origin = 0;
  bool flags_missing = false;  ///< A second input is 1 where the value is missing.
  bool is_whole = false;       ///< A prediction of this target is rounded.
  /// Text gets one input or output for each of these. Any other text sets none of the inputs.
  std::vector<std::string> categories{};

  /// Built-in problems and models of format 1 have none, so each file's own cells decide.
  std::optional<Notation> notation{};
  std::optional<bool> month_first_in_doubt{};  ///< What format 1 has instead.

  std::size_t inputs() const;
};

/// With the column's name, place, type and notation, and no scaling.
Feature feature_of(const Column& column);

/// Everything between a file's rows and a network's inputs and outputs.
struct Encoding {
  std::vector<Feature> features;
  /// One whose categories are the classes, one number for each output, or one for all outputs.
  std::vector<Feature> targets{};
  // Of the training file.
  std::size_t columns = 0;
  bool has_header = false;
  char separator = ',';
  std::vector<std::string> missing{};
  Whitening whitening{};  ///< Of the inputs that the features give.

  std::size_t inputs() const;
  /// Sorted; none for regression.
  const std::vector<std::string>& classes() const { return targets.front().categories; }
  const Feature& target_of(std::size_t output) const {
    return targets[targets.size() == 1 ? 0 : output];
  }
};

/// For a problem without a file. Its columns x1, x2... each have this center and scale.
Encoding plain_encoding(std::size_t inputs, double center = 0, double scale = 1,
                        std::size_t classes = 0);

/// As docs/formats.md describes it.
std::string encoding_to_json(const Encoding& encoding);
/// Of any format. Throws InputError with the cause alone.
Encoding encoding_from_json(const std::string& text);
Encoding encoding_of(const nlohmann::json& json);

/// Writes the inputs of row `first_row` + i to destinations[i], which must hold zeros, unless that
/// is null. `table` has a column under the name of each feature.
void encode(const Encoding& encoding, const Table& table, std::span<float* const> destinations,
            std::size_t first_row = 0);

/// The index among `known` of each of `texts`, or -1. If nothing is equal to a text, another
/// Unicode form of it will do, and then whatever `loosen` makes equal to it.
std::vector<int> match_texts(const std::vector<std::string>& texts,
                             const std::vector<std::string>& known,
                             std::string (*loosen)(std::string_view) = loose_spelling);

}  // namespace brood

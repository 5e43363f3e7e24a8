#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/core/layout.hpp"
#include "brood/data/encoding.hpp"

namespace brood {

inline constexpr int model_format = 2;

/// The individuals that a run ended with, for another run to start from.
struct SavedPopulation {
  std::vector<std::vector<float>> genes{};
  std::vector<double> losses{};  ///< One for each individual.
};

/// A trained network with all that it takes to read raw rows, or else a plain vector.
struct Model {
  Layout layout;
  std::vector<float> weights;
  Encoding encoding;  ///< Empty for a plain vector.
  SavedPopulation population{};
  std::optional<std::uint64_t> split_seed{};  ///< The seed that split its rows, if it had any.

  /// As Dataset::encoding holds it.
  std::string encoding_json() const { return layout.is_network ? encoding_to_json(encoding) : ""; }
};

/// `encoding` is Dataset::encoding; if it is empty, the model takes raw inputs x1, x2... and gives
/// raw outputs. `record` is kept for people, without the folders of its files. An individual with a
/// gene that is not finite is left out. Throws Failure.
void save_model(const std::filesystem::path& path, const Layout& layout,
                std::span<const float> weights, const std::string& encoding, const Json& record,
                const SavedPopulation& population = {});

/// What save_model() writes. `place` starts its error.
std::string model_text(const std::string& place, const Layout& layout,
                       std::span<const float> weights, const std::string& encoding,
                       const Json& record, const SavedPopulation& population = {});
/// Call it before the work starts. See check_output().
void check_model_output(const std::filesystem::path& path,
                        const std::vector<std::filesystem::path>& in_use = {});

/// Throws InputError if the file is damaged, is no model or has a newer format.
Model load_model(const std::filesystem::path& path);
Model model_from_text(std::string_view text, const std::string& place);
/// The same, and also if it holds a plain vector.
Model load_network(const std::filesystem::path& path);

}  // namespace brood

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "brood/core/layout.hpp"

namespace brood {

/// The saved model that a run starts from.
struct Start {
  /// Its weights, and then any population that was saved with it.
  std::vector<std::vector<float>> genomes{};
  Layout layout{};
  std::string encoding{};  ///< Dataset::encoding.
  /// The seed of its split. Another would put rows that it was trained on among the test rows.
  std::optional<std::uint64_t> split_seed{};

  /// Throws InputError.
  static Start load(const std::filesystem::path& path);
  /// Makes its hidden layers those of the settings.
  void suggest(NetworkSettings& settings) const;
  /// Throws InputError unless a run with this layout can start from it.
  void require_fit(const Layout& wanted, const std::string& path) const;
};

}  // namespace brood

#pragma once

#include <filesystem>

#include "brood/sweep/experiment/experiment.hpp"

namespace brood::sweep {

/// Throws Failure.
void make_folder(const std::filesystem::path& folder);

/// Where an experiment's results go if the user names no folder: results/NAME, unless another
/// experiment file has that. Then it is results/FOLDER-NAME, or that with a number.
class DefaultFolder {
 public:
  /// Chooses, and writes nothing.
  explicit DefaultFolder(const Experiment& experiment);

  const std::filesystem::path& path() const { return path_; }
  /// A folder of brood 0.1 that may hold this experiment's trials, or may be another's. Empty if
  /// there is none.
  const std::filesystem::path& earlier() const { return earlier_; }

  /// Makes the folder, marks it as this experiment's, and copies the records of earlier() into it.
  /// Returns false if another sweep has taken it meanwhile. Throws Failure.
  bool claim() const;

 private:
  bool is_available(const std::filesystem::path& folder);

  const Experiment& experiment_;
  std::filesystem::path path_;
  std::filesystem::path earlier_;
  std::string owner_found_;  ///< What the chosen folder's mark said.
};

}  // namespace brood::sweep

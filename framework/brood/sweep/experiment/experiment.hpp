#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "brood/core/error.hpp"
#include "brood/sdk/registry.hpp"
#include "brood/sweep/experiment/space.hpp"
#include "brood/sweep/tuning/sampler.hpp"

namespace brood::sweep {

inline constexpr std::size_t most_trials = 10'000'000;

/// One problem of a study. A [[problem]] with an axis of its own parameters gives several.
struct StudyProblem {
  std::string family;  ///< Its label, name or file, before any settings.
  std::string title;
  std::shared_ptr<const Space> space;  ///< The component, shared by the section's problems.
  Point point;
  /// The network and budget that it gives to trainers which have none.
  std::shared_ptr<const Space> defaults;
};

/// A [[trainer]], or one of the parts that it is split into.
struct Method {
  std::string family;  ///< Its label or name.
  std::string stem;    ///< With what tells it from other trainers of the family. Labels start so.
  std::string title;   ///< With what it is split by.
  Space space;         ///< The component, with the preset, network and budget beside its settings.
};

struct Experiment {
  std::filesystem::path path;
  std::string text;
  std::vector<std::string> plugins;  ///< The paths of all that are loaded, by the file or before.
  std::vector<std::uint64_t> seeds;
  std::vector<std::uint64_t> confirm_seeds;  ///< Empty if winners are not confirmed.
  SamplerSettings sampler;
  bool across_problems = false;  ///< A method has one winner, and not one for each problem.
  bool keep_models = false;
  std::vector<StudyProblem> problems;
  std::vector<Method> methods;

  bool tunes() const { return sampler.type->adaptive || !confirm_seeds.empty(); }
  /// "study.toml:14: MESSAGE".
  InputError error(std::size_t line, const std::string& message) const;
};

/// Reads an experiment, and loads its plugins into the registry. Throws an InputError with the
/// line. `text`, unless it is empty, stands for the file's content.
Experiment read_experiment(const std::filesystem::path& path, Registry& registry,
                           const std::string& text = "");

/// The keys of NetworkSettings.
const std::vector<std::string>& network_keys();

}  // namespace brood::sweep

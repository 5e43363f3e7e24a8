#pragma once

// What a trial's id covers. docs/formats.md states the rule.

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/sdk/registry.hpp"
#include "brood/system/input_file.hpp"

namespace brood {

/// The files that parameters name, each hashed once for each content. Safe to share among threads.
class InputFiles {
 public:
  /// The regular file at `path` as it is now, or the copy of a pipe. Throws InputError.
  std::shared_ptr<const InputFile> get(const std::string& path);
  /// If `path` is a pipe, copies it the first time, so that it can be hashed and then read.
  void copy_if_pipe(const std::string& path);

  /// For each pipe, a path from which another process can read its copy.
  std::map<std::string, std::string> pipe_copies();
  /// In that other process: reads these copies in place of the pipes.
  void use_pipe_copies(const std::map<std::string, std::string>& copies);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const InputFile>> files_;
  std::map<std::string, std::string> copy_paths_;
  std::vector<std::unique_ptr<UnnamedFile>> copies_;
};

/// The code and the data that a plan runs on.
struct Sources {
  /// By component ("mutation gaussian"), and for the engine by main method ("engine loss").
  std::map<std::string, int> revisions;
  std::map<std::string, std::string> code;  ///< The hash of each component that is the user's.
  std::vector<std::string> user_code;       ///< The keys of those: "problem", "trainer.mutation".
  std::vector<Origin> plugins;
  bool compiled_in = false;  ///< Some of that code is part of this program, and not of a plugin.

  struct File {
    std::string key;  ///< The setting and the file's name, without folders: "problem.data=a.csv".
    std::shared_ptr<const InputFile> content;
    bool read_by_trials = true;  ///< Otherwise it was read once and for all while planning.
  };
  std::vector<File> files;

  /// A config's `sources`.
  Json json() const;
  /// Compares with the `sources` of an earlier run, wherever both name the same thing. Throws
  /// InputError for a file or for user code that differs, and returns a sentence for each revision.
  std::vector<std::string> compare(const Json& earlier) const;
};

/// The settings as a trial's id sees them: without those at their neutral value, with a hash in
/// place of each file, and with each component's revision and code. Adds what it meets to
/// `sources`.
class Identifier {
 public:
  Identifier(const Registry& registry, InputFiles& files, Sources& sources)
      : registry_(registry), files_(files), sources_(sources) {}

  /// `key` is the setting's dotted path, and `resolved` has every default filled in. `revision` is
  /// the prepared component's own, which counts if it is above that of its traits.
  Json component(const std::string& key, Kind kind, const Spec& resolved, int revision = 1);
  Json settings(const std::string& key, const Parameters& parameters, Json values,
                bool read_by_trials = true);

 private:
  const Registry& registry_;
  InputFiles& files_;
  Sources& sources_;
};

/// Notices a write to a file that a trial may read, between the trial's start and its end.
class InputWatch {
 public:
  explicit InputWatch(const Sources& sources);
  /// A file that did not hold the planned bytes for the whole time so far, or null.
  const Sources::File* changed() const;

 private:
  std::vector<std::pair<const Sources::File*, FileVersion>> versions_;
  const Sources::File* changed_at_start_ = nullptr;
};

}  // namespace brood

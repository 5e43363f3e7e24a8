#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "brood/store/results.hpp"

namespace brood {

/// The trials of one configuration on one problem in one stage, in the order of their seeds.
struct Series {
  /// Sorts a study's series: by stage, problem, method and number.
  std::array<std::uint32_t, 4> place{};
  std::string stage;
  std::string problem;
  std::string method;
  std::string label;
  std::string varied;  ///< JSON text, which takes a tenth of a document's memory.
  std::string identity;
  std::string problem_identity;
  std::vector<std::string> trials;

  /// What a sweep adds to each of these trials' records, the id aside.
  Json names() const;
};

/// Which of a folder's trials are current, and what they are called. Names are kept here because
/// they change as an experiment grows, and records never do.
struct Study {
  /// A hash of the experiment with its data and plugins. The shards of a sweep share it.
  std::string id;
  StudyInfo info;  ///< Its `planned` and `missing` are counted when results are read.
  /// For each tuning, the most trials that it may add once it knows more results.
  std::vector<std::size_t> undecided;
  std::deque<Series> series;

  std::size_t undecided_trials() const;
};

/// Call it before write_study(). Throws InputError if that would replace a study of a newer format,
/// or a file of another kind.
void check_study_file(const std::filesystem::path& folder);
/// Does not touch a file that is up to date. Throws Failure.
void write_study(const std::filesystem::path& folder, const Study& study);
/// Removes what killed processes left while they were writing the study.
void remove_partial_studies(const std::filesystem::path& folder);

/// The folders' distinct studies, with sorted series. One name means one thing throughout them: a
/// later study's problem or label gets a suffix if an earlier one used it for something else, and
/// its trials that an earlier one lists are left out. Throws InputError.
std::vector<Study> read_studies(const std::vector<std::filesystem::path>& folders);

/// Where the checkpoints of unfinished trials are.
inline std::filesystem::path checkpoint_folder(const std::filesystem::path& folder) {
  return folder / "checkpoints";
}
inline std::filesystem::path checkpoint_path(const std::filesystem::path& folder,
                                             const std::string& trial) {
  return checkpoint_folder(folder) / (trial + ".checkpoint");
}
/// The state of a search in the folder of kept states, from which a larger budget continues.
inline std::filesystem::path state_path(const std::filesystem::path& states,
                                        const std::string& search) {
  return states / (search + ".checkpoint");
}

}  // namespace brood

#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/contest.hpp"

namespace brood::sweep {

struct Trial {
  const Arm* arm;
  std::size_t index;  ///< Of its seed.
  /// The same in every process, whatever has been run; shards divide the work by it.
  std::size_t lot;

  const std::string& id() const { return arm->series->trials[index]; }
  std::uint64_t seed() const { return (*arm->seeds)[index]; }
  bool belongs_to(const Shard& shard) const { return lot % shard.count == shard.index; }
};

/// Works out an experiment's trials from the records that there are. It keeps no state of its own
/// on disk: the same records always lead to the same trials.
class Search {
 public:
  /// Checks the whole experiment, and lists the first round. Throws InputError.
  Search(const Experiment& experiment, Planner& planner, Records& records);

  /// Moves each contest on until it has a trial that is not `settled`, or ends.
  void decide(const std::function<bool(const std::string&)>& settled);

  const Study& study() const { return venue_.study; }
  /// What was understood of the problems, such as the columns of a file.
  std::string describe_problems() const;
  /// The trials listed so far, each id once.
  std::vector<Trial> trials();
  std::deque<Contest>& contests() { return contests_; }

 private:
  void count_undecided();

  Venue venue_;
  std::deque<Contest> contests_;
};

}  // namespace brood::sweep

#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "brood/sweep/sweep.hpp"
#include "brood/sweep/tuning/tuning.hpp"

namespace brood::sweep {

struct PlannedTrial {
  const PlannedSeries* planned;
  std::size_t index;  ///< Of its seed.
  /// Shards divide the work by this. It is the same in every process, whatever has been run.
  std::size_t shard_key;

  const std::string& id() const { return planned->series->trials[index]; }
  std::uint64_t seed() const { return (*planned->seeds)[index]; }
  bool belongs_to(const Shard& shard) const { return shard_key % shard.count == shard.index; }
};

/// Roughly the memory that a sweep takes to list its trials and rank their records.
inline double bookkeeping_bytes(double configurations, double trials) {
  return 3000 * configurations + 700 * trials;
}

/// Works out an experiment's trials from the stored records. It keeps no state of its own on disk:
/// the same records always lead to the same trials.
class Scheduler {
 public:
  /// Checks the whole experiment, and lists the first round. Throws InputError, or PlanningStopped
  /// if `stop` is set meanwhile.
  Scheduler(const Experiment& experiment, Planner& planner, Records& records,
            const std::atomic<bool>* stop = nullptr);

  /// Advances each tuning until it has a trial that is not `settled`, or ends.
  void decide(const std::function<bool(const std::string&)>& settled);

  const Study& study() const { return context_.study; }
  /// What was understood of the problems, such as the columns of a file.
  std::string describe_problems() const;
  /// The trials listed so far, each id once.
  std::vector<PlannedTrial> trials();
  std::deque<Tuning>& tunings() { return tunings_; }

 private:
  void count_undecided();

  TuningContext context_;
  std::deque<Tuning> tunings_;
};

}  // namespace brood::sweep

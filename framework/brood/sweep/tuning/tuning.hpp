#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "brood/store/records.hpp"
#include "brood/store/study.hpp"
#include "brood/sweep/tuning/sampler.hpp"
#include "brood/sweep/tuning/search_space.hpp"

namespace brood::sweep {

/// A series of the study (one configuration on one problem), with what it takes to run its trials.
struct PlannedSeries {
  const SearchSpace* space;
  const Point* point;
  const std::vector<std::uint64_t>* seeds;
  Series* series;
  bool confirms;           ///< It runs a winner on fresh seeds.
  std::size_t plugin_set;  ///< Equal for series that use the same plugins.
  /// The ids of the trials that the sampler has not ordered yet, the next one last.
  std::vector<std::string> later{};
  std::vector<TrialScore> scores{};  ///< Those read so far.

  /// For Planner::plan.
  Json request() const { return space->at(*point).request; }
  /// Moves the next seed's trial into the series.
  void add_seed();
  /// Of the seeds `first` to `last - 1`, which must have records.
  Standing standing(Records& records, std::size_t first, std::size_t last);
};

/// Thrown when the stop flag is set while configurations are being listed.
struct PlanningStopped {};

/// What the tunings of a sweep share.
struct TuningContext {
  const Experiment& experiment;
  Planner& planner;
  Records& records;
  const std::atomic<bool>* stop = nullptr;
  Study study{};
  std::map<std::uint32_t, std::shared_ptr<const Problem>> problems{};  ///< By number.
  std::unordered_set<std::string> listed{};  ///< To list each configuration once.
};

/// One method on the problems for which it gets one winner. It adds series to the study round by
/// round: those that the sampler proposes, and last the winner's on fresh seeds.
class Tuning final : private CandidateSet {
 public:
  /// Takes a search space for each problem, and lists the first round. Throws an InputError for an
  /// impossible setting.
  Tuning(TuningContext& context, std::vector<SearchSpace> spaces);
  Tuning(const Tuning&) = delete;
  Tuning& operator=(const Tuning&) = delete;

  /// Call it when all its trials have records. Lists the next round, or returns false.
  bool advance();
  /// The most trials that later rounds may add.
  std::size_t undecided() const;

  std::size_t problem_count() const { return spaces_.size(); }
  std::deque<PlannedSeries>& series() { return series_; }

 private:
  struct Candidate {
    Point point;
    std::vector<PlannedSeries*> series{};  ///< For each problem; null where it does not suit.
    std::size_t seed_count = 0;
  };

  std::optional<std::size_t> add(const Point& point) override;
  void add_seed(std::size_t candidate) override;
  const Point& point(std::size_t candidate) const override { return candidates_[candidate].point; }
  std::size_t seed_count(std::size_t candidate) const override {
    return candidates_[candidate].seed_count;
  }
  std::vector<double> ranks(std::span<const std::size_t> candidates, std::size_t first,
                            std::size_t last) override;

  PlannedSeries* add_series(const SearchSpace& space, const Point& point, bool confirms);
  void confirm_winner();

  TuningContext& context_;
  std::vector<SearchSpace> spaces_;
  std::deque<Candidate> candidates_;
  std::deque<PlannedSeries> series_;
  std::unique_ptr<Sampler> sampler_;  ///< Null once it has ended.
  bool must_confirm_ = false;
};

}  // namespace brood::sweep

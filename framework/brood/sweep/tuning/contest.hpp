#pragma once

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
#include "brood/sweep/tuning/pairing.hpp"
#include "brood/sweep/tuning/race.hpp"

namespace brood::sweep {

/// A series of the study, with what it takes to run its trials.
struct Arm {
  const Pairing* pairing;
  const Point* point;
  const std::vector<std::uint64_t>* seeds;
  Series* series;
  std::vector<std::string> later{};  ///< The ids of the seeds that a race has not given it yet.
  std::vector<TrialScore> scores{};  ///< Those read so far.

  /// Of the seeds `first` to `last - 1`, which must have records.
  Standing standing(Records& records, std::size_t first, std::size_t last);
};

/// What the contests of a sweep share.
struct Venue {
  const Experiment& experiment;
  Planner& planner;
  Records& records;
  Study study{};
  std::map<std::uint32_t, std::shared_ptr<const Problem>> problems{};  ///< By number.
  std::unordered_set<std::string> listed{};  ///< To list each configuration once.
};

/// One method's configurations on the problems for which it gets one winner. It adds their series
/// to the study round by round: a grid or a sample at once, a race seed by seed, and last the
/// winner's on fresh seeds.
class Contest final : private Field {
 public:
  /// Lists the first round. Throws an InputError for a setting that cannot be.
  Contest(Venue& venue, std::vector<Pairing> pairings);
  Contest(const Contest&) = delete;
  Contest& operator=(const Contest&) = delete;

  /// Call it when all its trials have records. Lists the next round, or returns false.
  bool advance();
  /// The most trials that later rounds may add.
  std::size_t undecided() const;

  const std::vector<Pairing>& pairings() const { return pairings_; }
  std::deque<Arm>& arms() { return arms_; }

 private:
  struct Entrant {
    Point point;
    std::vector<Arm*> arms{};  ///< For each pairing; null where it does not suit.
    std::size_t depth = 0;
  };

  std::optional<std::size_t> enter(const Point& point) override;
  const Point& point(std::size_t entrant) const override { return entrants_[entrant].point; }
  std::size_t depth(std::size_t entrant) const override { return entrants_[entrant].depth; }
  void add_seed(std::size_t entrant) override;
  std::vector<double> ranks(std::span<const std::size_t> entrants, std::size_t first,
                            std::size_t last) override;

  /// As enter(), but throws for an impossible configuration.
  std::optional<std::size_t> admit(const Point& point, std::size_t depth);
  Arm* add_arm(const Pairing& pairing, const Point& point, bool confirms, std::size_t depth);
  void enter_grid(std::size_t depth);
  void enter_samples(std::size_t count, std::size_t depth);
  void confirm_winner();

  Venue& venue_;
  std::vector<Pairing> pairings_;
  std::deque<Entrant> entrants_;
  std::deque<Arm> arms_;
  std::optional<Race> race_;
  bool must_confirm_ = false;
};

}  // namespace brood::sweep

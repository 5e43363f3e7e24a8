#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brood/run/run.hpp"

namespace brood {

/// Minimises a function that only the caller can score. It gives the bits that run() gives on a
/// plain-vector problem with the same bounds and losses.
///
///     Search search(Bounds(10, -5, 5), {{"budget", {{"evaluations", 10'000}}}});
///     while (!search.over()) search.tell(my_losses(search.ask()));
///
/// A call that throws, for a wrong argument or from an operator, leaves the search as it was.
class Search {
 public:
  /// `request` is one of Planner::plan, without a problem. Unless its budget has a limit, the
  /// search is never over. Throws InputError.
  explicit Search(const Bounds& bounds, const Json& request = Json::object(),
                  std::uint64_t seed = 1, Registry registry = builtin_registry(),
                  std::size_t threads = 1);

  const Plan& plan() const { return plan_; }
  bool over() { return run().over(); }
  /// The next candidates, one in each row, and at least one. Asking again before tell() gives the
  /// same ones.
  const Matrix& ask();
  /// A loss for each. Infinity is the worst loss, and NaN is refused.
  void tell(std::span<const double> losses);
  Progress progress() { return run().progress(); }
  Outcome finish() { return run().finish(); }

  /// All of its state, at any moment.
  std::string save();
  /// For a search that was made with the same arguments. Throws InputError if the state is damaged,
  /// or if the trainer has changed since it was saved.
  void restore(std::string_view state);

 private:
  struct Told {
    std::string asked;  ///< See hash_of().
    std::vector<double> losses;
  };

  /// The run, rebuilt from the snapshot and the journal if the last one was lost to an exception.
  Run& run();
  template <class Work>
  void guarded(const Work& work);
  static void take(Run& run, std::span<const double> losses);
  void take_snapshot();
  /// Empty unless the user's own code has a part in the candidates.
  std::string hash_of(const Matrix& candidates) const;

  std::unique_ptr<Registry> registry_;
  Plan plan_;
  std::uint64_t seed_;
  std::size_t threads_;
  std::optional<Run> run_;
  // A run can be saved only between generations, so its state is a snapshot and what came since.
  std::string snapshot_;  ///< Empty for the start.
  std::vector<Told> journal_;
  std::optional<std::string> asked_;  ///< The hash of the candidates that wait for tell().
};

}  // namespace brood

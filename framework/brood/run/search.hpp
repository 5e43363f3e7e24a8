#pragma once

#include <memory>

#include "brood/run/run.hpp"

namespace brood {

/// Minimises a function that only the caller can score, by ask() and tell(). It gives the bits that
/// run() gives on a plain-vector problem with the same bounds and losses.
///
///     Search search(Bounds(10, -5, 5), {{"trainer", "cma_es"}, {"budget", {{"evaluations",
///     1e4}}}}); while (!search.over()) search.tell(my_losses(search.ask()));
class Search : private std::unique_ptr<Registry>, public Run {
 public:
  /// `request` is one of Planner::plan, without a problem. Unless it has a budget, the search is
  /// never over. Throws InputError.
  explicit Search(const Bounds& bounds, const Json& request = Json::object(),
                  std::uint64_t seed = 1, Registry registry = builtin_registry());
};

}  // namespace brood

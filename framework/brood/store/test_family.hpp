#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace brood::store {

/// The pairs of candidates on which claims may be made. It is fixed before any score is seen, and
/// the correction is for all of it, so a claim holds however its pair was picked afterwards.
class TestFamily {
 public:
  TestFamily() = default;
  /// With more than five candidates, of which some but not all are in `focus`, it is each of those
  /// with each of the others. Otherwise it is every pair.
  explicit TestFamily(std::vector<bool> focus);

  /// Whether some candidates are in focus, and have rivals that are not.
  bool has_focus() const { return in_focus_ > 0 && in_focus_ < focus_.size(); }
  std::size_t size() const;
  /// Its pairs among `candidates`, each in the order of that list.
  std::vector<std::pair<std::size_t, std::size_t>> pairs_among(
      const std::vector<std::size_t>& candidates) const;

 private:
  bool every_pair() const { return !has_focus() || focus_.size() <= 5; }

  std::vector<bool> focus_;
  std::size_t in_focus_ = 0;
};

}  // namespace brood::store

#include "brood/store/test_family.hpp"

#include <algorithm>

namespace brood::store {

TestFamily::TestFamily(std::vector<bool> focus)
    : focus_(std::move(focus)), in_focus_(std::ranges::count(focus_, true)) {}

std::size_t TestFamily::size() const {
  const std::size_t all = focus_.size();
  return every_pair() ? all * (all - 1) / 2 : in_focus_ * (all - in_focus_);
}

std::vector<std::pair<std::size_t, std::size_t>> TestFamily::pairs_among(
    const std::vector<std::size_t>& candidates) const {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (auto one = candidates.begin(); one != candidates.end(); ++one)
    for (auto other = one + 1; other != candidates.end(); ++other)
      if (every_pair() || focus_[*one] != focus_[*other]) pairs.emplace_back(*one, *other);
  return pairs;
}

}  // namespace brood::store

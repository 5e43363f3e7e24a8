#include "brood/data/split.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "brood/core/random.hpp"

namespace brood {

SplitRows split_rows(const std::vector<std::vector<Index>>& strata, std::array<double, 3> shares,
                     std::uint64_t seed) {
  const double total = shares[0] + shares[1] + shares[2];
  SplitRows split;
  std::size_t dealt = 0;
  std::uint64_t stream = 0;
  for (std::vector<Index> rows : strata) {
    if (rows.empty()) continue;
    Random(seed, Purpose::split, 0, stream++).shuffle(std::span(rows));
    const double size = rows.size();
    dealt += rows.size();
    for (const int part : {2, 1}) {
      // Rounding the running total keeps small strata from all rounding the same way.
      const double share = shares[part] / total;
      const double owed = std::round(share * dealt) - split[part].size();
      const double fair = std::clamp(owed, std::floor(share * size), std::ceil(share * size));
      const std::size_t count = std::min(static_cast<std::size_t>(fair), rows.size() - 1);
      split[part].insert(split[part].end(), rows.end() - count, rows.end());
      rows.resize(rows.size() - count);
    }
    split[0].insert(split[0].end(), rows.begin(), rows.end());
  }
  stream = 0;
  for (std::vector<Index>& part : split)
    if (strata.size() > 1) Random(seed, Purpose::split, 1, stream++).shuffle(std::span(part));
  return split;
}

Splitter::Splitter(std::vector<std::vector<Index>> strata, std::array<double, 3> shares,
                   const Column* group, bool ordered)
    : strata_(std::move(strata)), shares_(shares), ordered_(ordered) {
  if (group == nullptr) return;
  std::vector<std::pair<Index, std::size_t>> rows;  // with their strata
  for (std::size_t stratum = 0; stratum < strata_.size(); ++stratum)
    for (const Index row : strata_[stratum]) rows.emplace_back(row, stratum);
  std::ranges::sort(rows);

  // A group counts as its rarest class, so that rare classes reach the training rows.
  std::vector<std::size_t> rarest;
  std::unordered_map<double, std::size_t> indices;
  for (const auto& [row, stratum] : rows) {
    const double code = group->values[row];
    const auto [entry, is_new] = indices.emplace(std::isnan(code) ? -1 : code, groups_.size());
    if (is_new) {
      groups_.emplace_back();
      rarest.push_back(stratum);
    }
    groups_[entry->second].push_back(row);
    std::size_t& own = rarest[entry->second];
    if (strata_[stratum].size() < strata_[own].size()) own = stratum;
  }
  for (std::vector<Index>& stratum : strata_) stratum.clear();
  for (Index i = 0; i < groups_.size(); ++i) strata_[rarest[i]].push_back(i);
}

SplitRows Splitter::split_units(std::uint64_t seed) const {
  if (!ordered_) return split_rows(strata_, shares_, seed);
  SplitRows split;
  std::vector<Index>& first = split[0];
  for (const auto& stratum : strata_) first.insert(first.end(), stratum.begin(), stratum.end());
  std::ranges::sort(first);
  const double each_share = first.size() / (shares_[0] + shares_[1] + shares_[2]);
  for (const int part : {2, 1}) {
    const auto count =
        std::min<std::size_t>(std::lround(shares_[part] * each_share), first.size() - 1);
    split[part].assign(first.end() - count, first.end());
    first.resize(first.size() - count);
  }
  return split;
}

SplitRows Splitter::split(std::uint64_t seed) const {
  SplitRows split = split_units(seed);
  if (!groups_.empty())
    for (std::vector<Index>& part : split)
      for (const Index group : std::exchange(part, {}))
        part.insert(part.end(), groups_[group].begin(), groups_[group].end());
  if (ordered_ || !groups_.empty()) Random(seed, Purpose::split, 2).shuffle(std::span(split[0]));
  return split;
}

std::array<std::size_t, 3> Splitter::units() const {
  const SplitRows split = split_units(1);
  return {split[0].size(), split[1].size(), split[2].size()};
}

}  // namespace brood

#include "brood/core/bounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "brood/core/error.hpp"
#include "brood/core/random.hpp"
#include "brood/core/vectors.hpp"

namespace brood {
namespace {

/// Stands for an infinite bound. Genes stay finite, and so do their sums and squares in doubles.
constexpr float largest = 1e30F;

/// The least float that is at least `bound`.
float round_up(double bound) {
  const auto near = static_cast<float>(std::clamp<double>(bound, -largest, largest));
  return near >= bound ? near : std::nextafter(near, std::numeric_limits<float>::infinity());
}

}  // namespace

Bounds::Bounds(const std::vector<double>& lower, const std::vector<double>& upper) {
  if (lower.empty() || lower.size() != upper.size())
    throw InputError(fmt::format("each gene needs two bounds, but there are {} lower and {} upper",
                                 lower.size(), upper.size()));
  for (std::size_t i = 0; i < lower.size(); ++i) {
    if (!(lower[i] <= upper[i]))
      throw InputError(fmt::format("gene {}: the lower bound, {}, must be at most the upper, {}", i,
                                   lower[i], upper[i]));
    float low = round_up(lower[i]);
    float high = -round_up(-upper[i]);
    if (lower[i] == upper[i]) low = high = static_cast<float>(lower[i]);
    if (low > high || low >= largest || high <= -largest)
      throw InputError(fmt::format(
          "gene {}: no 32-bit float below 1e30 lies from {} to {}; shift or scale this gene", i,
          lower[i], upper[i]));
    lower_.push_back(low);
    upper_.push_back(high);
    if (low == -largest) low = high == largest ? -1 : high - 2;
    if (high == largest) high = low + 2;
    centre_.push_back(low / 2 + high / 2);
    shares_.push_back(high - low);
  }
  width_ = std::ranges::max(shares_);
  if (std::ranges::min(shares_) == width_) shares_.clear();
  for (float& each : shares_) each /= width_;
}

void Bounds::draw(Genes genes, Random& random) const {
  random.fill_uniform(genes, -width_ / 2, width_ / 2);
  for (std::size_t i = 0; i < genes.size(); ++i) genes[i] = centre_[i] + share(i) * genes[i];
  clip(genes);
}

void Bounds::clip(Genes genes) const {
  if (!empty()) clip_between(genes, lower_, upper_);
}

void Bounds::reflect(Genes genes) const {
  if (empty() || lie_between(genes, lower_, upper_)) return;
  for (std::size_t i = 0; i < genes.size(); ++i) {
    const double low = lower_[i], high = upper_[i], gene = genes[i];
    if (gene >= low && gene <= high) continue;
    const bool above = gene > high;
    double inwards = above ? gene - high : low - gene;
    if (inwards > high - low) inwards = std::abs(std::remainder(inwards, 2 * (high - low)));
    genes[i] = static_cast<float>(above ? high - inwards : low + inwards);
  }
  clip(genes);
}

}  // namespace brood

#pragma once

#include <initializer_list>
#include <span>

#include "brood/core/genes.hpp"

// Arithmetic on whole genomes at vector speed, with the same bits on every instruction set.

namespace brood {

struct Term {
  float weight;
  ConstGenes genes;
};

/// out = the sum of weight * genes over one or more terms. `out` may be the first term's genes.
void weighted_sum(Genes out, std::span<const Term> terms);
inline void weighted_sum(Genes out, std::initializer_list<Term> terms) {
  weighted_sum(out, std::span(terms.begin(), terms.size()));
}

/// out[i] = base[i] + factors[i] * (a[i] - b[i]). `out` may be any of the others.
void add_scaled_difference(Genes out, ConstGenes base, ConstGenes factors, ConstGenes a,
                           ConstGenes b);

/// Moves each value into [lower, upper]. NaN becomes the lower bound.
void clip_between(Genes values, ConstGenes lower, ConstGenes upper);
bool lie_between(ConstGenes values, ConstGenes lower, ConstGenes upper);

float dot(ConstGenes a, ConstGenes b);
float squared_distance(ConstGenes a, ConstGenes b);

/// Raises each positive value to the power `exponent`, to about 1e-6.
void raise(Genes values, float exponent);
/// Unlike std::pow, the same on every machine.
inline float power(float base, float exponent) {
  raise({&base, 1}, exponent);
  return base;
}
/// Replaces each x, clipped to [-87, 88], with e^x.
void exponentiate(Genes values);

/// Into rising order. No value may be NaN.
void sort_values(std::span<float> values);

/// The value that sort_values would put at `index`, at half the cost.
float nth_value(std::span<const float> values, std::size_t index);

/// Fills `order` with the indices of `losses`, best first. This is the one ranking rule: lower is
/// better, NaN is last, and the lower index wins a tie.
void rank_losses(std::span<const double> losses, std::span<Index> order);
void rank_losses(std::span<const float> losses, std::span<Index> order);
/// The same rule for two losses: whether `a` is strictly better.
inline bool better(double a, double b) { return a < b || (a == a && b != b); }

}  // namespace brood

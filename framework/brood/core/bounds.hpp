#pragma once

#include <cstddef>
#include <vector>

#include "brood/core/genes.hpp"

namespace brood {

class Random;

/// The box that a plain vector stays in. A network's weights have none.
///
/// A bound may be infinite. Such a gene's first values and default step sizes come from an interval
/// of width 2 beside its other bound, or from [-1, 1].
class Bounds {
 public:
  Bounds() = default;
  // Both round the bounds inwards to floats, and throw InputError if a gene has no value left.
  Bounds(const std::vector<double>& lower, const std::vector<double>& upper);
  Bounds(std::size_t genes, double lower, double upper)
      : Bounds(std::vector(genes, lower), std::vector(genes, upper)) {}

  std::size_t size() const { return lower_.size(); }
  bool empty() const { return lower_.empty(); }
  ConstGenes lower() const { return lower_; }
  ConstGenes upper() const { return upper_; }
  ConstGenes centre() const { return centre_; }
  /// Of the widest gene.
  float width() const { return width_; }
  /// Each gene's width as a share of width(). Empty if all are equally wide.
  ConstGenes shares() const { return shares_; }
  float share(std::size_t gene) const { return shares_.empty() ? 1 : shares_[gene]; }

  /// Uniformly from the box.
  void draw(Genes genes, Random& random) const;
  /// Moves each gene that is outside to the nearest bound, and a NaN to the lower one.
  void clip(Genes genes) const;
  /// Reflects each gene at the bounds until it is inside, which leaves no plateau outside the box.
  void reflect(Genes genes) const;

 private:
  Floats lower_, upper_, centre_, shares_;
  float width_ = 0;
};

}  // namespace brood

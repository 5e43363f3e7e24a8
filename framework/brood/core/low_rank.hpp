#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "brood/core/archive.hpp"
#include "brood/core/layout.hpp"
#include "brood/core/matrix.hpp"
#include "brood/core/workers.hpp"

namespace brood {

class LowRankChildren;

/// Consecutive children whose noise has the same input factors. In each layer, weight i of neuron j
/// of a member gains the sum over k < rank of neurons(member, layer, k)[j] * inputs(layer, k)[i].
class Family {
 public:
  Family(LowRankChildren& children, std::size_t index);

  std::size_t index() const { return index_; }
  std::size_t first_child() const { return first_child_; }
  /// Its members. The last family of a generation may be smaller than the others.
  std::size_t size() const { return size_; }
  std::size_t rank() const;

  /// A factor for each input of the layer, and then one for the bias.
  Genes inputs(std::size_t layer, std::size_t k = 0) const;
  /// A factor for each neuron of the layer.
  Genes neurons(std::size_t member, std::size_t layer, std::size_t k = 0) const;
  /// All the neuron factors of `count` members, with unused floats between them. One call on these
  /// is quicker than one for each layer.
  Genes all_neurons(std::size_t first_member, std::size_t count) const;

 private:
  LowRankChildren& children_;
  std::size_t index_, first_child_, size_;
};

/// Networks that differ from one base by noise of low rank, and are not written out:
///
///     child c = base + reaches[c] * direction + its noise (see Family)
///
/// The first layer's product with a batch is then made once for all of them, and that of the input
/// factors once for each family. Memory grows with count * neurons, not count * weights.
class LowRankChildren {
 public:
  Floats base;
  Floats direction;      ///< Empty for none.
  Floats reaches;        ///< With a direction, one for each child.
  Floats squared_noise;  ///< One for each child; see measure_noise().

  /// Sizes the factors, and leaves their values unspecified. The layout must outlive this object.
  void resize(const Layout& layout, std::size_t count, std::size_t family, std::size_t rank = 1);
  /// The floats that the factors take.
  static double floats(const Layout& layout, std::size_t count, std::size_t family,
                       std::size_t rank);

  const Layout& layout() const { return *layout_; }
  std::size_t size() const { return count_; }
  std::size_t rank() const { return rank_; }
  std::size_t family_size() const { return family_; }
  std::size_t families() const { return (count_ + family_ - 1) / family_; }
  Family family(std::size_t index) { return {*this, index}; }
  /// Roughly the multiply-adds that drawing one family's factors takes.
  std::size_t family_cost() const;

  /// Row family * rank + k has the input factors of all layers, in order.
  const Matrix& input_factors() const { return inputs_; }
  /// Row child * rank + k has the neuron factors of all layers, in order.
  const Matrix& neuron_factors() const { return neurons_; }

  // These may be called in parallel.
  /// Writes a child's genes, from layer `first_layer` on.
  void write(std::size_t child, Genes genes, std::size_t first_layer = 0) const;
  /// Adds a child's noise alone to any genome.
  void add_noise(std::size_t child, Genes genes) const;
  /// Sets each member's `squared_noise` to the sum of the squared lengths of its noise's terms.
  void measure_noise(const Family& family);

  /// genes += the sum over the children of weights[c] * the noise of child c.
  void add_weighted_noise(std::span<const float> weights, Genes genes, Workers workers) const;

  /// `layout` is that of the run.
  void archive(Archive& archive, const Layout& layout);

 private:
  friend Family;
  /// Where a layer's factors start in a row.
  struct Columns {
    std::size_t inputs, neurons;
  };

  const Layout* layout_ = nullptr;
  std::size_t count_ = 0, family_ = 1, rank_ = 1;
  std::vector<Columns> columns_;
  Matrix inputs_, neurons_;
};

inline Family::Family(LowRankChildren& children, std::size_t index)
    : children_(children),
      index_(index),
      first_child_(index * children.family_),
      size_(children.count_ - first_child_ < children.family_ ? children.count_ - first_child_
                                                              : children.family_) {}

inline std::size_t Family::rank() const { return children_.rank_; }

inline Genes Family::inputs(std::size_t layer, std::size_t k) const {
  return children_.inputs_[index_ * rank() + k].subspan(
      children_.columns_[layer].inputs, children_.layout_->layers[layer].neuron_size());
}

inline Genes Family::neurons(std::size_t member, std::size_t layer, std::size_t k) const {
  return children_.neurons_[(first_child_ + member) * rank() + k].subspan(
      children_.columns_[layer].neurons, children_.layout_->layers[layer].neurons);
}

inline Genes Family::all_neurons(std::size_t first_member, std::size_t count) const {
  const std::size_t each = rank() * children_.neurons_.stride();
  return children_.neurons_.all().subspan((first_child_ + first_member) * each, count * each);
}

}  // namespace brood

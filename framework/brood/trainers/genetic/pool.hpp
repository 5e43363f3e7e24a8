#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "brood/core/archive.hpp"
#include "brood/trainers/genetic/lazy_genes.hpp"

namespace brood {

/// The memory of a genetic algorithm: one aligned matrix with a row for each member and each child.
/// Survivors change places by pointer, so no genome is ever copied.
class Pool {
 public:
  /// What a row holds, in floats.
  struct RowShape {
    std::size_t genes;
    std::size_t state;
    std::size_t cases;
    bool is_lazy = false;  ///< The genes lie apart, in LazyGenes.
  };

  Pool(std::size_t members, std::size_t children, RowShape shape);

  // Places count the members from 0, and then the children.
  std::size_t members() const { return members_; }
  std::size_t children() const { return rows_.size() - members_; }
  /// Genes that may be changed. To read them, use a Population.
  Genes genes(std::size_t place) const {
    return {lazy_ ? lazy_->own_genes(rows_[place], true) : rows_[place], shape_.genes};
  }
  /// The same, with unspecified values.
  Genes blank_genes(std::size_t place) const {
    return {lazy_ ? lazy_->own_genes(rows_[place], false) : rows_[place], shape_.genes};
  }
  /// Where the state starts in a row.
  std::size_t state_offset() const { return lazy_ ? 0 : shape_.genes; }
  std::span<float> state(std::size_t place) const {
    return {rows_[place] + state_offset(), shape_.state};
  }
  std::span<float> cases(std::size_t place) const {
    return {rows_[place] + state_offset() + shape_.state, shape_.cases};
  }
  double loss(std::size_t place) const { return losses_[place]; }
  void set_loss(std::size_t place, double loss) {
    losses_[place] = loss;
    rounded_losses_[place] = static_cast<float>(loss);
  }
  PopulationStorage member_storage() const { return storage(0, members_); }
  PopulationStorage child_storage() const { return storage(members_, children()); }

  // For a lazy pool.
  /// Makes the individuals from `first_place` on these children, which must stay as they are for as
  /// long as any member is one of them.
  void describe(std::size_t first_place, const LowRankChildren& children);
  /// Gives genes of its own to every member that is a low-rank child, but not one of these.
  void write_out_others(const LowRankChildren& children);
  LazyGenes::Description description(std::size_t place) const {
    return lazy_ ? lazy_->description(rows_[place]) : LazyGenes::Description();
  }

  /// A hint that these genes are about to be written.
  void prefetch(std::size_t place) const;

  void reset_ages();
  /// Sorts the first `count` members by loss. Returns, for each new place, the old one.
  std::span<const Index> sort_members(std::size_t count);
  /// Makes the individuals at these places the members, sorted by loss; the other rows are then
  /// free for children. Returns false, and changes nothing, unless the places are valid and
  /// distinct. `ranking`, the children from best to worst, can save a sort.
  bool keep(std::span<const Index> places, std::span<const Index> ranking = {});

  /// Every member that is a low-rank child must be one of `latest`.
  void archive(Archive& archive, const LowRankChildren& latest = {});

 private:
  struct Release {
    void operator()(float* memory) const { LineAllocator<float>().deallocate(memory, 0); }
  };

  PopulationStorage storage(std::size_t first, std::size_t count) const;
  /// Moves the individual at order[i] to place i.
  void arrange(std::span<const Index> order);
  void free_other_rows();
  /// The kept places, in order of loss, where the `parents` among them already are.
  std::span<const Index> merge(std::span<const Index> parents, std::span<const Index> ranking);

  std::size_t members_;
  RowShape shape_;
  std::size_t stride_;
  /// Not zeroed, so that each page is first touched by the thread that fills it.
  std::unique_ptr<float, Release> memory_;
  std::unique_ptr<LazyGenes> lazy_;
  std::vector<float*> rows_, spare_rows_;
  std::vector<double> losses_, spare_losses_;
  std::vector<float> rounded_losses_;
  std::vector<std::uint32_t> ages_, spare_ages_;
  std::vector<Index> order_;
  std::vector<std::uint16_t> kept_;  ///< Not bytes, which may alias every member.
};

}  // namespace brood

#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "brood/core/low_rank.hpp"
#include "brood/sdk/population.hpp"

namespace brood {

/// The genes of a pool whose individuals may be low-rank children. Such a child takes no memory for
/// its genes until somebody reads them. An individual is known by its row in the pool.
class LazyGenes final : public GeneSource {
 public:
  /// `stride` is a power of two.
  LazyGenes(const float* first_row, std::size_t stride, std::size_t rows, std::size_t genes);

  /// Which of a set of low-rank children an individual is.
  struct Description {
    const LowRankChildren* children = nullptr;  ///< Null if it has only genes of its own.
    Index child = 0;
  };
  Description description(const float* row) const { return entry(row).description; }
  /// Takes back the memory of its genes.
  void describe(const float* row, Description description);

  // These may be called in parallel.
  const float* genes(const float* row) const override;
  /// Genes that may be changed, so it is no longer known as a low-rank child. Unless
  /// `keeps_values`, they are unspecified.
  float* own_genes(const float* row, bool keeps_values);

 private:
  struct Entry {
    Description description;
    std::atomic<float*> written = nullptr;
  };

  Entry& entry(const float* row) const { return entries_[(row - first_row_) >> stride_bits_]; }
  float* take_memory() const;

  const float* first_row_;
  int stride_bits_;
  std::size_t genes_;
  mutable std::vector<Entry> entries_;
  mutable std::mutex mutex_;
  mutable std::vector<Floats> memory_;
  mutable std::vector<float*> unused_;
};

}  // namespace brood

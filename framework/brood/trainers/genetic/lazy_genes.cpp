#include "brood/trainers/genetic/lazy_genes.hpp"

#include <bit>

namespace brood {

LazyGenes::LazyGenes(const float* first_row, std::size_t stride, std::size_t rows,
                     std::size_t genes)
    : first_row_(first_row),
      stride_bits_(std::countr_zero(stride)),
      genes_(genes),
      entries_(rows) {}

void LazyGenes::describe(const float* row, Description description) {
  Entry& own = entry(row);
  own.description = description;
  if (float* memory = own.written.load(std::memory_order_relaxed)) {
    unused_.push_back(memory);
    own.written = nullptr;
  }
}

float* LazyGenes::take_memory() const {
  const std::lock_guard lock(mutex_);
  if (unused_.empty()) {
    memory_.emplace_back(genes_);
    unused_.reserve(memory_.capacity());
    return memory_.back().data();
  }
  float* memory = unused_.back();
  unused_.pop_back();
  return memory;
}

const float* LazyGenes::genes(const float* row) const {
  Entry& own = entry(row);
  float* written = own.written.load(std::memory_order_acquire);
  if (written != nullptr) return written;
  float* memory = take_memory();
  if (const auto [children, child] = own.description; children != nullptr)
    children->write(child, {memory, genes_});
  if (own.written.compare_exchange_strong(written, memory)) return memory;
  const std::lock_guard lock(mutex_);  // another thread was quicker
  unused_.push_back(memory);
  return written;
}

float* LazyGenes::own_genes(const float* row, bool keeps_values) {
  Entry& own = entry(row);
  if (!keeps_values) own.description = {};
  genes(row);
  own.description = {};
  return own.written;
}

}  // namespace brood

#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

#include "brood/core/genes.hpp"

// Hints to the processor and the system. None changes a result.

namespace brood {

/// For memory that has not been touched yet. It spares most page faults and address misses.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr)
    madvise(memory, bytes, MADV_HUGEPAGE);
}

/// `count` cache lines, `step` floats apart, are about to be written. A core that has
/// read a line keeps a copy, which otherwise holds up the line's next writer.
#ifdef __x86_64__
__attribute__((target("prfchw")))
#endif
inline void
prefetch_for_writing(const float* first, std::size_t count, std::size_t step = line_floats) {
  for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(first + i * step, 1);
  asm volatile("");  // or GCC drops the call, as having no effect
}

}  // namespace brood

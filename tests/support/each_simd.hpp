#pragma once

#include "brood/system/machine.hpp"
#include "support/catch.hpp"

namespace brood::testing {

/// Does the work once on each instruction set that the machine has.
template <class Work>
void for_each_simd(const Work& work) {
  struct Restore {
    ~Restore() { use_simd(available_simd().front()); }
  } const restore;
  for (const std::string& name : available_simd()) {
    INFO("instruction set " << name);
    use_simd(name);
    work();
  }
}

/// Checks that the work gives an equal result on each of them.
template <class Work>
void check_same_on_each_simd(const Work& work) {
  const auto expected = work();
  for_each_simd([&] { CHECK((work() == expected)); });
}

}  // namespace brood::testing

#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include "brood/core/error.hpp"

namespace brood {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  /// Takes the result of a system call. If that failed, throws a Failure "cannot ACTION: CAUSE".
  Descriptor(int number, const char* action) : number_(number) {
    if (number < 0) throw Failure(std::string("cannot ") + action + ": " + std::strerror(errno));
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  int get() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace brood

#pragma once

#include <string>
#include <utility>

namespace brood {

/// Says what plugin code this thread is running in the program's own process, so that the program
/// can name it if it crashes or exits: "while loading a.cpp". Objects may nest.
class CrashContext {
 public:
  explicit CrashContext(std::string text)
      : text_(std::move(text)), outer_(std::exchange(innermost(), &text_)) {}
  ~CrashContext() { innermost() = outer_; }
  CrashContext(const CrashContext&) = delete;
  CrashContext& operator=(const CrashContext&) = delete;

  /// The calling thread's, or null.
  static const std::string* current() { return innermost(); }

 private:
  static const std::string*& innermost();

  std::string text_;
  const std::string* outer_;
};

}  // namespace brood

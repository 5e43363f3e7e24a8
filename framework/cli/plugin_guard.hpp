#pragma once

#include <functional>
#include <string>
#include <vector>

namespace brood::cli {

/// For a command that may run plugin code in its own process; make it before any is loaded. From
/// then on, whatever is printed goes to standard error, unless it is printed in with_output().
/// While the object lives, a plugin that crashes or calls exit() is named, and the status is 1.
class PluginGuard {
 public:
  /// `plugins` are the files to suspect if there is no CrashContext.
  explicit PluginGuard(const std::vector<std::string>& plugins);
  ~PluginGuard();
  PluginGuard(const PluginGuard&) = delete;
  PluginGuard& operator=(const PluginGuard&) = delete;

  /// Calls `write` with the real standard output in place, and flushes it.
  void with_output(const std::function<void()>& write) const;
  void print(const std::string& text) const;

 private:
  int output_;
};

}  // namespace brood::cli

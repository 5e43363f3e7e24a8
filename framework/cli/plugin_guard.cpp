#include "cli/plugin_guard.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "brood/plugins/crash_context.hpp"
#include "brood/system/process.hpp"
#include "cli/command.hpp"
#include "cli/program.hpp"

namespace brood::cli {
namespace {

std::atomic<pid_t> guarded_process = 0;
std::string suspects;
std::array<struct sigaction, NSIG> earlier_actions;

/// Not in a process that a plugin has forked.
bool guarding() { return guarded_process == getpid(); }

[[noreturn]] void end_process(int status) {
  while (true) syscall(SYS_exit_group, status);
}

/// It runs in a signal handler, so it makes system calls only.
[[noreturn]] void fail(std::string_view event) {
  const std::string* context = CrashContext::current();
  const std::string_view place = context != nullptr ? *context : suspects;
  for (const std::string_view text : std::array<std::string_view, 3>{event, place, "\n"})
    if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
  end_process(exit_failed);
}

void on_exit_call() {
  if (guarding()) fail("brood: exit() was called before the work was done ");
}

void on_crash(int signal) {
  if (guarding() && (CrashContext::current() != nullptr || !suspects.empty()))
    fail("brood: crashed ");
  sigaction(signal, &earlier_actions[signal], nullptr);
  std::raise(signal);
}

void point_output_at(int descriptor) {
  std::cout.flush();
  std::fflush(stdout);
  if (dup2(descriptor, STDOUT_FILENO) < 0) close(STDOUT_FILENO);
  std::clearerr(stdout);
}

}  // namespace

PluginGuard::PluginGuard(const std::vector<std::string>& plugins)
    : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  point_output_at(STDERR_FILENO);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // What a plugin prints before it crashes is kept.
  if (!plugins.empty()) suspects = fmt::format("with the plugin {}", fmt::join(plugins, " or "));
  guarded_process = getpid();
  std::atexit(on_exit_call);
  std::at_quick_exit(on_exit_call);
  struct sigaction action {};
  action.sa_handler = on_crash;
  for (const int signal : crash_signals) sigaction(signal, &action, &earlier_actions[signal]);
}

PluginGuard::~PluginGuard() {
  guarded_process = 0;
  point_output_at(STDERR_FILENO);
}

void PluginGuard::with_output(const std::function<void()>& write) const {
  point_output_at(output_);
  try {
    write();
    flush_output();
  } catch (...) {
    point_output_at(STDERR_FILENO);
    throw;
  }
  point_output_at(STDERR_FILENO);
}

void PluginGuard::print(const std::string& text) const {
  with_output([&] { std::fwrite(text.data(), 1, text.size(), stdout); });
}

void exit_at_once(int status) {
  if (status == 0) on_exit_call();
  end_process(status);
}

}  // namespace brood::cli

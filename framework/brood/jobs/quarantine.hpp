#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>
#include <vector>

#include "brood/jobs/job.hpp"

namespace brood::sweep {

/// Runs jobs in a child process, so that a plugin which crashes, exits or overwrites memory takes
/// only its own trial with it. The child is a fork, and shares the loaded data and plugins.
///
/// While any Quarantine runs a job, the process must plan and train nowhere else: a lock that is
/// held at a fork stays locked in the child. The child dies with the thread that made it.
class Quarantine {
 public:
  /// A `supervised` child runs no job itself, but keeps a Quarantine of its own. Once it is
  /// started, every later fork is therefore made by a process that has only one thread.
  Quarantine(JobRunner& runner, bool supervised) : runner_(runner), supervised_(supervised) {}
  ~Quarantine() { dismiss(); }
  Quarantine(const Quarantine&) = delete;
  Quarantine& operator=(const Quarantine&) = delete;

  /// Starts the child now, and not at the first job. Throws Failure if it cannot.
  void start();
  JobResult run(const Job& job);

 private:
  /// Ends the child, and returns its wait status.
  int dismiss();

  JobRunner& runner_;
  bool supervised_;
  pid_t child_ = -1;
  int socket_ = -1;
  std::string plugins_;  ///< Those that the child has run.
};

/// For plugin code that must run in this process: while the object lives, a crash prints the
/// message and exits with 1.
class CrashNotice {
 public:
  explicit CrashNotice(const std::string& message);
  ~CrashNotice();
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;

 private:
  std::vector<struct sigaction> earlier_;
};

}  // namespace brood::sweep

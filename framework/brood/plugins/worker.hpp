#pragma once

// A worker is a spawned process that loads its parent's plugins, and answers one request at a time.
// A plugin that crashes, exits, hangs or overwrites memory there harms nothing else.

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brood/run/plan.hpp"
#include "brood/system/channel.hpp"
#include "brood/system/process.hpp"

namespace brood {

/// What passes between a run and whoever watches it. A worker shares it with its parent.
struct RunSignals {
  std::atomic<bool> halt = false;       ///< Save a checkpoint and return.
  std::atomic<bool> started = false;    ///< Planning is over, and the run has begun.
  std::atomic<bool> resuming = false;   ///< It is in its first iteration after a checkpoint.
  std::atomic<bool> heartbeat = false;  ///< Set by heartbeat() in a worker; its parent clears it.
  std::atomic<double> fraction = 0;     ///< Of the run's budget.
};

/// All that a worker needs to see what its parent sees.
struct WorkerManifest {
  struct Plugin {
    std::string path;
    std::string hash;
    std::string library;  ///< The very file that the parent loaded.
  };

  std::vector<Plugin> plugins;
  std::string simd;
  std::map<std::string, std::string> pipe_copies{};  ///< See InputFiles.

  static WorkerManifest of(const Registry& registry);
};

/// The registry's plugins, each once and in the order of loading.
std::vector<Origin> plugins_in(const Registry& registry);

/// Whether its problem's fitness function is written in Python.
bool scores_in_python(const Plan& plan);
/// Built-in code is trusted, but threads would take turns at Python. Code that is compiled into
/// this program cannot leave it.
inline bool needs_worker(const Plan& plan) {
  return (!plan.plugins.empty() || scores_in_python(plan)) && !plan.sources.compiled_in;
}

class WorkerProcess {
 public:
  /// The command gets one more argument, the number to call serve_jobs() with. If it is empty, the
  /// worker is the Python package's, or else the one beside the library. Throws Failure if it
  /// cannot be started.
  WorkerProcess(std::vector<std::string> command, const WorkerManifest& manifest);
  /// An idle worker gets a moment to end by itself, so that its plugins' files are flushed.
  ~WorkerProcess();

  int id() const { return process_->id(); }
  RunSignals& signals() { return *signals_; }

  struct Reply {
    std::optional<std::string> value{};  ///< If the worker answered.
    std::optional<ExitStatus> exit{};    ///< If it ended. Neither is set if the caller gave up.
  };
  /// Waits for the answer while `keep_waiting`, which is asked many times a second, returns true.
  /// After any other outcome the worker is of no more use. Throws Failure if it cannot set itself
  /// up.
  Reply call(std::string request, const std::function<bool()>& keep_waiting);

 private:
  Reply await(const std::function<bool()>& keep_waiting);

  std::shared_ptr<RunSignals> signals_;
  std::optional<Channel> channel_;
  std::optional<ChildProcess> process_;
  bool ready_ = false;
  bool idle_ = false;
};

/// Inside a worker: its link to its parent.
class WorkerLink {
 public:
  /// Takes over the process's signals and heartbeat, and adds the manifest's plugins to `registry`.
  /// Throws Failure if the parent has gone or a plugin cannot be loaded, which the parent is told.
  WorkerLink(int descriptor, Registry& registry);

  const WorkerManifest& manifest() const { return manifest_; }
  RunSignals& signals() { return *signals_; }
  /// Answers requests until the parent has no more. Each is an encode_message().
  void serve(const std::function<std::string(const Json&)>& answer);

 private:
  Channel channel_;
  WorkerManifest manifest_;
  RunSignals* signals_ = nullptr;
};

}  // namespace brood

#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace brood {

/// The signals that a process brings on itself. Any other comes from outside.
inline constexpr std::array crash_signals{SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                          SIGABRT, SIGTRAP, SIGSYS};

struct ExitStatus {
  int code = 0;
  int signal = 0;  ///< The one that ended it, or 0.

  bool killed_from_outside() const;
  /// "ended its process by exit(0)", "crashed (Segmentation fault)" or "was killed (Killed)".
  std::string text() const;
};

struct SpawnOptions {
  std::filesystem::path folder{};  ///< Its working folder, if not ours.
  bool reads_input = false;        ///< It shares our standard input; otherwise it has none.
  int output = 2;                  ///< The descriptor that gets its standard output and error.
  std::vector<int> inherited{};    ///< Descriptors that it keeps, under the same numbers.
};

/// Another program, started without a shell and without copying this process.
class ChildProcess {
 public:
  /// A program named without a slash is found on the PATH. Throws Failure if it cannot be started.
  ChildProcess(const std::vector<std::string>& command, const SpawnOptions& options);
  /// Kills it if it still runs.
  ~ChildProcess();

  int id() const;
  bool running();
  ExitStatus wait();

 private:
  struct Handle;
  std::unique_ptr<Handle> handle_;
};

struct ProcessResult {
  int status = 0;      ///< The exit status, or 128 plus the signal that ended it.
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program to its end, with no input, in `folder` if one is given. Throws Failure if it
/// cannot be started.
ProcessResult run_process(const std::vector<std::string>& command,
                          const std::filesystem::path& folder = {});

/// The text as one word of a POSIX shell, in quotes only if it needs them.
std::string shell_quoted(const std::string& text);

}  // namespace brood

#include "brood/system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

// glibc has vfork, but Boost does not know it.
#define BOOST_POSIX_HAS_VFORK 1
#if __has_include(<boost/process/v1/child.hpp>)  // Its place since Boost 1.86.
#define BOOST_PROCESS_VERSION 1
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
#include <boost/process/v1/search_path.hpp>
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <boost/process/search_path.hpp>
#endif

#include "brood/core/error.hpp"
#include "brood/system/descriptor.hpp"

namespace brood {
namespace {

namespace process = boost::process;

Failure cannot_run(const std::string& program, int cause) {
  return Failure(fmt::format("cannot run {}: {}", program, std::strerror(cause)));
}

process::child spawn(const std::vector<std::string>& command, const SpawnOptions& options) {
  const std::string& name = command.front();
  const std::string program =
      name.find('/') == std::string::npos ? process::search_path(name).string() : name;
  if (program.empty()) throw cannot_run(name, ENOENT);
  const Descriptor no_input(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null");
  // This runs in the child, before it has memory of its own, so it makes system calls only.
  const auto set_up = [&](auto& /*executor*/) {
    if (!options.reads_input) dup2(no_input.get(), STDIN_FILENO);
    dup2(options.output, STDOUT_FILENO);
    dup2(options.output, STDERR_FILENO);
    for (const int descriptor : options.inherited) fcntl(descriptor, F_SETFD, 0);
    if (!options.folder.empty() && chdir(options.folder.c_str()) != 0) _exit(127);
  };
  std::error_code error;
  process::child child(process::exe = std::filesystem::absolute(program).string(),
                       process::args = std::vector(command.begin() + 1, command.end()),
                       process::extend::on_exec_setup = set_up, process::posix::use_vfork, error);
  if (error) throw cannot_run(name, error.value());
  return child;
}

}  // namespace

bool ExitStatus::killed_from_outside() const {
  return signal != 0 && std::ranges::count(crash_signals, signal) == 0;
}

std::string ExitStatus::text() const {
  if (signal == 0) return fmt::format("ended its process by exit({})", code);
  return fmt::format("{} ({})", killed_from_outside() ? "was killed" : "crashed",
                     strsignal(signal));
}

struct ChildProcess::Handle {
  process::child child;
};

ChildProcess::ChildProcess(const std::vector<std::string>& command, const SpawnOptions& options)
    : handle_(new Handle{spawn(command, options)}) {}

ChildProcess::~ChildProcess() {
  if (running()) kill(id(), SIGKILL);
  wait();
}

int ChildProcess::id() const { return handle_->child.id(); }

bool ChildProcess::running() {
  std::error_code gone;
  return handle_->child.running(gone);
}

ExitStatus ChildProcess::wait() {
  std::error_code gone;
  handle_->child.wait(gone);
  const int status = handle_->child.native_exit_code();
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                             : ExitStatus{.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0};
}

ProcessResult run_process(const std::vector<std::string>& command,
                          const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_run(command.front(), errno);
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  ChildProcess child(command, {.folder = folder, .output = theirs.get()});
  theirs = {};
  std::string output;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(read(ours.get(), piece.data(), piece.size()))) > 0;)
    output.append(piece.data(), count);
  const ExitStatus status = child.wait();
  return {status.signal == 0 ? status.code : 128 + status.signal, std::move(output)};
}

std::string shell_quoted(const std::string& text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) || std::string_view("_-+=:,./@%").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

}  // namespace brood

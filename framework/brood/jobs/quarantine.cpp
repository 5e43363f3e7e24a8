#include "brood/jobs/quarantine.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>

#include "brood/core/error.hpp"

namespace brood::sweep {
namespace {

/// What a process brings on itself. Any other signal comes from outside.
constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

/// Held to fork, and to do anything in the parent that takes a lock which the child needs.
std::mutex fork_mutex;

template <class Byte, class Transfer>
bool transfer_all(int socket, Byte* bytes, std::size_t size, Transfer transfer) {
  while (size > 0) {
    const ssize_t moved = transfer(socket, bytes, size, MSG_NOSIGNAL);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

bool send_message(int socket, const std::string& message) {
  const std::size_t size = message.size();
  const std::string framed =
      std::string(reinterpret_cast<const char*>(&size), sizeof size) + message;
  return transfer_all(socket, framed.data(), framed.size(), send);
}

bool receive_message(int socket, std::string& message) {
  std::size_t size = 0;
  if (!transfer_all(socket, reinterpret_cast<char*>(&size), sizeof size, recv)) return false;
  message.resize(size);
  return transfer_all(socket, message.data(), size, recv);
}

[[noreturn]] void serve(int socket, pid_t parent, JobRunner& runner, bool supervises) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
  // The parent decides when to stop, and says so through the runner's flag.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, SIG_IGN);
  for (const int signal : crash_signals) std::signal(signal, SIG_DFL);
  // A plugin that calls exit() must not run the parent's clean-up.
  on_exit([](int status, void*) { _exit(status); }, nullptr);
  std::construct_at(&fork_mutex);  // The parent may have held it.
  {
    Quarantine inner(runner, false);
    for (std::string message; receive_message(socket, message);) {
      const JobResult result =
          supervises ? inner.run(decode_job(message)) : runner.run(decode_job(message));
      std::fflush(stdout);
      send_message(socket, encode(result));
    }
  }
  _exit(0);
}

std::string crash_message;

void print_crash_message(int /*signal*/) {
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, crash_message.data(), crash_message.size());
  _exit(1);
}

}  // namespace

CrashNotice::CrashNotice(const std::string& message) : earlier_(crash_signals.size()) {
  crash_message = "brood: " + message + '\n';
  struct sigaction action {};
  action.sa_handler = print_crash_message;
  for (std::size_t i = 0; i < earlier_.size(); ++i)
    sigaction(crash_signals[i], &action, &earlier_[i]);
}

CrashNotice::~CrashNotice() {
  for (std::size_t i = 0; i < earlier_.size(); ++i)
    sigaction(crash_signals[i], &earlier_[i], nullptr);
}

void Quarantine::start() {
  // A fork copies no threads, so a child must start TBB afresh to have any.
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
  std::fflush(stdout);
  const pid_t parent = getpid();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) child_ = fork();
  if (child_ < 0) throw Failure(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child_ == 0) serve(ends[1], parent, runner_, supervised_);
  close(ends[1]);
  socket_ = ends[0];
}

int Quarantine::dismiss() {
  if (child_ < 0) return 0;
  shutdown(socket_, SHUT_RDWR);  // Other children hold copies, so closing would not be heard.
  close(socket_);
  int status = 0;
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) continue;
  child_ = -1;
  return status;
}

JobResult Quarantine::run(const Job& job) {
  {
    const std::lock_guard lock(fork_mutex);
    // What one plugin has damaged must not be laid at another's door. A supervisor sees to that.
    if (const std::string plugins = supervised_ ? "" : runner_.plugins_of(job);
        plugins != plugins_) {
      dismiss();
      plugins_ = plugins;
    }
    if (child_ < 0) start();
  }
  if (std::string reply; send_message(socket_, encode(job)) && receive_message(socket_, reply))
    return decode_result(reply);

  const int status = dismiss();
  const std::lock_guard lock(fork_mutex);
  if (WIFEXITED(status))
    return runner_.blame(job, fmt::format("ended its process by exit({})", WEXITSTATUS(status)));
  const std::string signal = strsignal(WTERMSIG(status));
  if (std::ranges::count(crash_signals, WTERMSIG(status)) != 0)
    return runner_.blame(job, fmt::format("crashed ({})", signal));
  return {JobResult::End::killed, job.trial, signal};
}

}  // namespace brood::sweep

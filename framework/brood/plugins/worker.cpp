// The parent sends a greeting with the manifest, and the worker replies with an error text, which
// is empty if it is ready. After that, each request gets one answer.
#include "brood/plugins/worker.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>

#include "brood/core/heartbeat.hpp"
#include "brood/plugins/installation.hpp"
#include "brood/plugins/loader.hpp"
#include "brood/problems/python_host.hpp"
#include "brood/system/machine.hpp"

namespace brood {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerManifest::Plugin, path, hash, library)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerManifest, plugins, simd, pipe_copies)

namespace {

using namespace std::chrono_literals;

void* map_signals(const Descriptor& memory) {
  void* address =
      mmap(nullptr, sizeof(RunSignals), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  return address;
}

std::atomic<bool>* halt_of_this_worker = nullptr;

/// Ctrl-C and a scheduler's SIGTERM reach every process of a job, so they must not end a worker.
void halt_on_signals(std::atomic<bool>& halt) {
  halt_of_this_worker = &halt;
  const auto handler = +[](int) { *halt_of_this_worker = true; };
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGHUP})
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
}

}  // namespace

std::vector<Origin> plugins_in(const Registry& registry) {
  std::vector<Origin> plugins;
  for (const Registry::Entry& entry : registry.entries())
    if (!entry.origin.path.empty() &&
        std::ranges::count(plugins, entry.origin.hash, &Origin::hash) == 0)
      plugins.push_back(entry.origin);
  return plugins;
}

bool scores_in_python(const Plan& plan) {
  const std::string name = plan.config.at("problem").at("name");
  return plan.registry->find(Kind::problem, name).method == batch_method;
}

WorkerManifest WorkerManifest::of(const Registry& registry) {
  WorkerManifest manifest{.plugins = {}, .simd = current_simd()};
  for (const Origin& plugin : plugins_in(registry))
    manifest.plugins.push_back({plugin.path, plugin.hash, loaded_library(plugin)});
  return manifest;
}

WorkerProcess::WorkerProcess(std::vector<std::string> command, const WorkerManifest& manifest) {
  const Descriptor memory(memfd_create("brood-signals", MFD_CLOEXEC), "share memory with a worker");
  if (ftruncate(memory.get(), sizeof(RunSignals)) != 0) throw std::bad_alloc();
  signals_.reset(new (map_signals(memory)) RunSignals,
                 [](RunSignals* signals) { munmap(signals, sizeof(RunSignals)); });
  auto [ours, theirs] = Channel::make_ends();
  channel_.emplace(std::move(ours));
  if (command.empty() && has_python_host()) command = python_host("a worker").worker_command();
  if (command.empty()) command = {library_file().parent_path() / "brood-worker", library_file()};
  command.push_back(std::to_string(theirs.get()));
  process_.emplace(command,
                   SpawnOptions{.reads_input = true, .inherited = {theirs.get(), memory.get()}});
  channel_->send(
      encode_message({{"version", version()}, {"signals", memory.get()}, {"manifest", manifest}}));
}

WorkerProcess::~WorkerProcess() {
  if (!idle_) return;
  channel_->finish();
  channel_->wait(2s);  // The worker's end closes when its process does.
}

WorkerProcess::Reply WorkerProcess::await(const std::function<bool()>& keep_waiting) {
  // A process that the plugin started may hold the socket open after the worker has died.
  bool readable = channel_->wait(50ms);
  for (; !readable && process_->running(); readable = channel_->wait(50ms))
    if (!keep_waiting()) return {};
  if (readable || channel_->wait(0ms))
    if (std::optional<std::string> value = channel_->receive()) return {.value = std::move(value)};
  while (process_->running()) {
    usleep(1000);
    if (!keep_waiting()) return {};
  }
  return {.exit = process_->wait()};
}

WorkerProcess::Reply WorkerProcess::call(std::string request,
                                         const std::function<bool()>& keep_waiting) {
  idle_ = false;
  if (!ready_) {
    Reply greeting = await(keep_waiting);
    if (greeting.exit && !greeting.exit->killed_from_outside())
      throw Failure(fmt::format("a worker {} before it was ready", greeting.exit->text()));
    if (!greeting.value) return greeting;
    if (!greeting.value->empty()) throw Failure("a worker cannot start: " + *greeting.value);
    ready_ = true;
  }
  channel_->send(std::move(request));
  Reply reply = await(keep_waiting);
  idle_ = reply.value.has_value();
  return reply;
}

WorkerLink::WorkerLink(int descriptor, Registry& registry) : channel_(Descriptor(descriptor)) {
  // If the parent died before this call, the channel is closed and the next exchange says so.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : crash_signals) std::signal(signal, SIG_DFL);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // What a plugin prints before it crashes is kept.
  const std::optional<std::string> first = channel_.receive();
  if (!first) throw Failure("a worker has no parent to serve");
  try {
    const Json greeting = decode_message(*first);
    if (greeting.at("version") != version())
      throw Failure("it is of another version of brood, " + version());
    signals_ = static_cast<RunSignals*>(map_signals(Descriptor(greeting.at("signals"))));
    halt_on_signals(signals_->halt);
    detail::heartbeat_flag = &signals_->heartbeat;
    greeting.at("manifest").get_to(manifest_);
    use_simd(manifest_.simd);
    for (const WorkerManifest::Plugin& plugin : manifest_.plugins)
      load_plugin(registry, {plugin.path, plugin.hash}, plugin.library);
  } catch (const std::exception& error) {
    channel_.send(error.what());
    throw Failure(error.what());
  }
  channel_.send("");
}

void WorkerLink::serve(const std::function<std::string(const Json&)>& answer) {
  while (const std::optional<std::string> request = channel_.receive()) {
    std::string reply = answer(decode_message(*request));
    std::fflush(stdout);
    channel_.send(std::move(reply));
  }
}

}  // namespace brood

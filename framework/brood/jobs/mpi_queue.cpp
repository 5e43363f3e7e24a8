#include "brood/jobs/mpi_queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "brood/plugins/loader.hpp"

namespace brood::jobs {
namespace {

using Tag = Message::Tag;

/// How long a rank sleeps between looks at its messages. MPI's own waiting would burn a core.
constexpr std::chrono::microseconds message_interval{500};

Message await(Link& link) {
  while (true) {
    if (auto message = link.receive()) return std::move(*message);
    std::this_thread::sleep_for(message_interval);
  }
}

/// Loads the plugins by their paths, since the cache of rank 0 may be on its own disk. Returns the
/// body of `ready`: the rank's threads, or what went wrong.
Json get_ready(const Message& start, Registry& registry, std::size_t threads) {
  try {
    // Code that a Python program defines is in no plugin's file, and each rank has its own.
    const std::vector<Origin> own = plugins_in(registry);
    for (const Json& plugin : decode_message(start.body))
      if (std::ranges::count(own, plugin.get<std::string>(), &Origin::path) == 0)
        load_plugin(registry, plugin.get<std::string>());
    return threads;
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// How many more jobs of this width fit on some threads.
long room(std::size_t threads, std::size_t jobs, const Job& job) {
  return static_cast<long>(std::max<std::size_t>(1, threads / job.threads)) -
         static_cast<long>(jobs);
}

}  // namespace

RemoteRanks::~RemoteRanks() {
  // A rank cannot end until its results have been received.
  halt();
  while (std::ranges::any_of(ranks_, &Rank::jobs)) --ranks_[await(link_).rank - 1].jobs;
  tell_all(Tag::end);
}

void RemoteRanks::tell_all(Tag tag, const std::string& body) {
  for (std::size_t i = 0; i < ranks_.size(); ++i) link_.send({static_cast<int>(i + 1), tag, body});
}

void RemoteRanks::start(const Registry& registry) {
  Json paths = Json::array();
  for (const Origin& plugin : plugins_in(registry)) paths.push_back(plugin.path);
  tell_all(Tag::start, encode_message(paths));
  std::string error;
  for (std::size_t left = ranks_.size(); left > 0; --left) {
    const Message ready = await(link_);
    if (const Json body = decode_message(ready.body); body.is_number())
      ranks_[ready.rank - 1].threads = body;
    else
      error = fmt::format("rank {}: {}", ready.rank, body.get<std::string>());
  }
  if (!error.empty()) throw Failure(error);
}

std::size_t RemoteRanks::threads() const {
  std::size_t threads = 0;
  for (const Rank& rank : ranks_) threads += rank.threads;
  return threads;
}

bool RemoteRanks::submit(Job& job) {
  const auto room_of = [&](const Rank& rank) { return room(rank.threads, rank.jobs, job); };
  const auto rank = std::ranges::max_element(ranks_, {}, room_of);
  if (rank == ranks_.end() || room_of(*rank) <= 0) return false;
  link_.send({static_cast<int>(rank - ranks_.begin() + 1), Tag::job, encode_message(job)});
  ++rank->jobs;
  return true;
}

void RemoteRanks::collect(std::vector<JobResult>& results) {
  while (const auto message = link_.receive()) {
    --ranks_[message->rank - 1].jobs;
    results.push_back(decode_result(message->body));
  }
}

MpiQueue::MpiQueue(RemoteRanks& ranks, const Registry& registry, Planner& planner,
                   const QueueSettings& settings)
    : ranks_(ranks), local_(registry, planner, settings) {
  ranks.start(registry);
}

bool MpiQueue::submit(Job& job) {
  if (ranks_.submit(job)) return true;
  // No job waits here, since another rank may fall idle first.
  return room(local_.threads(), local_.size(), job) > 0 && local_.submit(job);
}

std::vector<JobResult> MpiQueue::collect() {
  std::vector<JobResult> results = local_.collect(message_interval);
  ranks_.collect(results);
  return results;
}

void MpiQueue::halt() {
  local_.halt();
  ranks_.halt();
}

void serve_rank_zero(Link& link, Registry& registry, const QueueSettings& settings,
                     const std::atomic<bool>* stop) {
  if (const Message first = await(link); first.tag == Tag::start)
    link.send({0, Tag::ready, encode_message(get_ready(first, registry, settings.threads))});
  Planner planner(registry);
  LocalQueue queue(registry, planner, settings);
  while (true) {
    if (stop != nullptr && *stop) queue.halt();
    while (const auto order = link.receive()) {
      if (order->tag == Tag::end) return;
      if (order->tag == Tag::halt) queue.halt();
      if (order->tag == Tag::job) queue.push(decode_message(order->body));
    }
    for (const JobResult& result : queue.collect(message_interval))
      link.send({0, Tag::result, encode_result(result)});
  }
}

}  // namespace brood::jobs

#include "brood/jobs/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "brood/core/error.hpp"
#include "brood/jobs/crew.hpp"
#include "brood/plugins/loader.hpp"

namespace brood::sweep {
namespace {

using Tag = Message::Tag;

Message await(Link& link) {
  while (true) {
    if (auto message = link.receive()) return std::move(*message);
    std::this_thread::sleep_for(message_interval);
  }
}

/// The body of `ready`: the rank's threads, or what went wrong.
Json get_ready(const Message& start, Registry& registry, std::size_t threads) {
  try {
    for (const Json& plugin : Json::from_cbor(start.body))
      load_plugin(registry, plugin.get<std::string>());
    return threads;
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

Ranks::Ranks(Link* link) : link_(link), ranks_(link != nullptr ? link->size() - 1 : 0) {}

Ranks::~Ranks() {
  // A rank cannot end until its messages have been taken.
  halt();
  while (std::ranges::any_of(ranks_, &Rank::jobs)) --ranks_[await(*link_).rank - 1].jobs;
  tell_all(Tag::end);
}

void Ranks::tell_all(Tag tag, const std::string& body) {
  for (std::size_t i = 0; i < ranks_.size(); ++i) link_->send({static_cast<int>(i + 1), tag, body});
}

void Ranks::start(const std::vector<std::string>& plugins) {
  std::string paths;
  Json::to_cbor(plugins, paths);
  tell_all(Tag::start, paths);
  std::string error;
  for (std::size_t left = ranks_.size(); left > 0; --left) {
    const Message ready = await(*link_);
    if (const Json body = Json::parse(ready.body); body.is_number())
      ranks_[ready.rank - 1].threads = body;
    else
      error = fmt::format("rank {}: {}", ready.rank, body.get<std::string>());
  }
  if (!error.empty()) throw Failure(error);
}

std::size_t Ranks::threads() const {
  std::size_t threads = 0;
  for (const Rank& rank : ranks_) threads += rank.threads;
  return threads;
}

bool Ranks::submit(Job& job) {
  const auto room = [&](const Rank& rank) {
    return static_cast<long>(std::max<std::size_t>(1, rank.threads / job.threads) - rank.jobs);
  };
  const auto rank = std::ranges::max_element(ranks_, {}, room);
  if (rank == ranks_.end() || room(*rank) <= 0) return false;
  job.threads = std::min(job.threads, rank->threads);
  link_->send({static_cast<int>(rank - ranks_.begin() + 1), Tag::job, encode(job)});
  ++rank->jobs;
  return true;
}

std::vector<JobResult> Ranks::collect() {
  std::vector<JobResult> results;
  while (const auto message = empty() ? std::nullopt : link_->receive()) {
    --ranks_[message->rank - 1].jobs;
    results.push_back(decode_result(message->body));
  }
  return results;
}

void Ranks::halt() { tell_all(Tag::halt); }

void serve_rank_zero(Link& link, Registry& registry, std::size_t threads,
                     const std::atomic<bool>* stop) {
  Message message = await(link);
  if (message.tag == Tag::start)
    link.send({0, Tag::ready, dump_json(get_ready(message, registry, threads))});
  Planner planner(registry);
  Crew crew(registry, planner, threads);
  while (true) {
    if (stop != nullptr && *stop) crew.halt();
    while (const auto order = link.receive()) {
      if (order->tag == Tag::end) return;
      if (order->tag == Tag::halt) crew.halt();
      if (order->tag == Tag::job) crew.submit(decode_job(order->body));
    }
    for (const JobResult& result : crew.collect(message_interval))
      link.send({0, Tag::result, encode(result)});
  }
}

}  // namespace brood::sweep

#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "brood/jobs/link.hpp"
#include "brood/jobs/local_queue.hpp"

// Rank 0 reads the experiment, chooses the trials and writes the records. Every rank, 0 included,
// runs jobs in a LocalQueue.
namespace brood::jobs {

/// The other ranks, as rank 0 sees them. They end when this object does, so make it before anything
/// that may throw.
class RemoteRanks {
 public:
  explicit RemoteRanks(Link& link) : link_(link), ranks_(link.size() - 1) {}
  ~RemoteRanks();
  RemoteRanks(const RemoteRanks&) = delete;
  RemoteRanks& operator=(const RemoteRanks&) = delete;

  /// Has them load the registry's plugins, and waits until they have. Throws Failure.
  void start(const Registry& registry);
  std::size_t threads() const;
  /// Gives the job to the rank with the most idle threads, if that is enough for `job.threads`.
  bool submit(Job& job);
  void collect(std::vector<JobResult>& results);
  void halt() { tell_all(Message::Tag::halt); }

 private:
  struct Rank {
    std::size_t threads = 0;
    std::size_t jobs = 0;
  };

  void tell_all(Message::Tag tag, const std::string& body = "");

  Link& link_;
  std::vector<Rank> ranks_;  ///< From rank 1.
};

/// Hands each job to a rank that has idle threads.
class MpiQueue final : public JobQueue {
 public:
  /// Starts the ranks. Throws Failure.
  MpiQueue(RemoteRanks& ranks, const Registry& registry, Planner& planner,
           const QueueSettings& settings);
  ~MpiQueue() override { halt(); }

  std::size_t threads() const override { return local_.threads() + ranks_.threads(); }
  bool submit(Job& job) override;
  std::vector<JobResult> collect() override;
  void halt() override;
  double underway() const override { return local_.underway(); }

 private:
  RemoteRanks& ranks_;
  LocalQueue local_;
};

/// The life of a rank other than 0.
void serve_rank_zero(Link& link, Registry& registry, const QueueSettings& settings,
                     const std::atomic<bool>* stop);

}  // namespace brood::jobs

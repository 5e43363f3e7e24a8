#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <vector>

#include "brood/jobs/job.hpp"
#include "brood/jobs/link.hpp"

// Rank 0 reads the experiment, decides and writes the records. The others only run its jobs.
namespace brood::sweep {

/// How long a rank sleeps between looks at its messages. MPI's own waiting would burn a core.
inline constexpr std::chrono::microseconds message_interval{500};

/// The other ranks, as rank 0 sees them. They end when this object does.
class Ranks {
 public:
  /// With a null link there are none.
  explicit Ranks(Link* link);
  ~Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  /// Has them load the plugins, and waits until they have. Throws Failure.
  void start(const std::vector<std::string>& plugins);

  bool empty() const { return ranks_.empty(); }
  std::size_t threads() const;
  /// Gives the job to the rank with the most idle threads, if that is enough for `job.threads`.
  bool submit(Job& job);
  std::vector<JobResult> collect();
  void halt();

 private:
  struct Rank {
    std::size_t threads = 0;
    std::size_t jobs = 0;
  };

  void tell_all(Message::Tag tag, const std::string& body = "");

  Link* link_;
  std::vector<Rank> ranks_;  ///< From rank 1.
};

/// The life of a rank other than 0.
void serve_rank_zero(Link& link, Registry& registry, std::size_t threads,
                     const std::atomic<bool>* stop);

}  // namespace brood::sweep

#include "brood/jobs/link.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <list>
#include <vector>

namespace brood::jobs {
namespace {

/// Launchers bind ranks to a core each, to a socket that several share, or to nothing.
std::size_t share_of_cores() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int neighbours = 0;
  MPI_Comm_size(node, &neighbours);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> masks(neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);
  const auto sharers = std::ranges::count_if(masks, [&](cpu_set_t mask) {
    CPU_AND(&mask, &mask, &own);
    return CPU_COUNT(&mask) > 0;
  });
  return std::max<long>(1, CPU_COUNT(&own) / std::max<long>(1, sharers));
}

class MpiLink final : public Link {
 public:
  MpiLink() {
    int initialised = 0;
    MPI_Initialized(&initialised);
    if (initialised == 0) {
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
      // MPI starts once in a process, and a program may run several sweeps.
      std::atexit([] { MPI_Finalize(); });
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
    MPI_Comm_rank(world_, &rank_);
    MPI_Comm_size(world_, &size_);
    cores_ = share_of_cores();
  }
  ~MpiLink() override {
    for (Sending& sending : sending_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&world_);
  }
  MpiLink(const MpiLink&) = delete;
  MpiLink& operator=(const MpiLink&) = delete;

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  std::size_t cores() const override { return cores_; }

  void send(Message message) override {
    Sending& sending = sending_.emplace_back(Sending{std::move(message.body)});
    MPI_Isend(sending.body.data(), static_cast<int>(sending.body.size()), MPI_CHAR, message.rank,
              static_cast<int>(message.tag), world_, &sending.request);
  }

  std::optional<Message> receive() override {
    sending_.remove_if([](Sending& sending) {
      int sent = 0;
      MPI_Test(&sending.request, &sent, MPI_STATUS_IGNORE);
      return sent != 0;
    });
    int waiting = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world_, &waiting, &status);
    if (waiting == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_CHAR, &size);
    Message message{status.MPI_SOURCE, static_cast<Message::Tag>(status.MPI_TAG),
                    std::string(size, ' ')};
    MPI_Recv(message.body.data(), size, MPI_CHAR, message.rank, status.MPI_TAG, world_,
             MPI_STATUS_IGNORE);
    return message;
  }

 private:
  struct Sending {
    std::string body;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm world_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::size_t cores_ = 1;
  std::list<Sending> sending_;
};

}  // namespace
}  // namespace brood::jobs

extern "C" brood::jobs::Link* brood_open_link() { return new brood::jobs::MpiLink(); }

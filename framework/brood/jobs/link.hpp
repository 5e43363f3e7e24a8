#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace brood::jobs {

struct Message {
  enum class Tag { start, ready, job, result, halt, end };

  int rank = 0;  ///< Where it goes, or where it came from.
  Tag tag = Tag::end;
  std::string body{};
};

/// The processes of an MPI job. It is implemented in a module of its own, so that brood neither
/// needs MPI nor takes the time to load it, unless a launcher has started it.
class Link {
 public:
  virtual ~Link() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// This rank's share of the cores that it may run on, which other ranks may run on too.
  virtual std::size_t cores() const = 0;
  // Neither of these waits.
  virtual void send(Message message) = 0;
  virtual std::optional<Message> receive() = 0;
};

/// Null unless an MPI launcher has started this process as one of several. Throws InputError if it
/// has, and brood has no MPI or another one than the launcher's.
std::unique_ptr<Link> join_launched_ranks();

/// One of the processes that a plain `srun` starts. They cannot talk to each other.
struct LaunchedTask {
  std::size_t index = 0;
  std::size_t count = 1;
};
LaunchedTask launched_task();

}  // namespace brood::jobs

#include "brood/jobs/dispatcher.hpp"

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "brood/core/error.hpp"

namespace brood::sweep {

bool Dispatcher::run(std::size_t count, const std::function<Job(std::size_t)>& job,
                     const std::function<void(const JobResult&)>& finish) {
  using End = JobResult::End;
  using namespace std::chrono_literals;
  if (count == 0) return true;
  const std::size_t width = std::max<std::size_t>(1, (crew.threads() + ranks.threads()) / count);
  // A short queue keeps the threads busy while this one sleeps, but jobs in it are lost to ranks.
  const std::size_t room =
      std::max<std::size_t>(1, crew.threads() / width) * (ranks.empty() ? 8 : 1);

  std::size_t next = 0;
  std::size_t local = 0;
  std::size_t unfinished = 0;
  std::optional<Job> waiting;
  const auto hand_out = [&] {
    for (; next < count; ++next, ++unfinished, waiting.reset()) {
      if (!waiting) waiting = job(next);
      waiting->threads = width;
      if (ranks.submit(*waiting)) continue;
      if (local == room) return;
      waiting->threads = std::min(width, crew.threads());
      crew.submit(std::move(*waiting));
      ++local;
    }
  };

  bool halted = false;
  std::exception_ptr error;
  const auto halt = [&] {
    crew.halt();
    if (!std::exchange(halted, true)) ranks.halt();
  };
  const auto guarded = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception&) {
      if (!error) error = std::current_exception();
      halt();
    }
  };
  const auto take = [&](const JobResult& result) {
    if (result.end == End::failure) throw Failure(result.text);
    if (result.end == End::bad_input) throw InputError(result.text);
    result.end == End::interrupted ? halt() : finish(result);
  };

  do {
    if (stop != nullptr && *stop) halt();
    if (!halted) hand_out();
    std::vector<JobResult> results = crew.collect(ranks.empty() ? 50ms : message_interval);
    local -= results.size();
    std::ranges::move(ranks.collect(), std::back_inserter(results));
    unfinished -= results.size();
    for (const JobResult& result : results) guarded([&] { take(result); });
    if (tick) guarded(tick);
  } while (unfinished > 0 || (next < count && !halted));
  if (error) std::rethrow_exception(error);
  return !halted;
}

}  // namespace brood::sweep

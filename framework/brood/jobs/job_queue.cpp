#include "brood/jobs/job_queue.hpp"

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "brood/core/error.hpp"

namespace brood::jobs {

bool run_jobs(JobQueue& queue, const JobList& jobs) {
  using End = JobResult::End;
  if (jobs.count == 0) return true;
  const std::size_t threads_each = std::max<std::size_t>(1, queue.threads() / jobs.count);

  std::size_t submitted = 0;
  std::size_t unfinished = 0;
  std::optional<Job> next;
  const auto fill_queue = [&] {
    for (; submitted < jobs.count; ++submitted, ++unfinished, next.reset()) {
      if (!next) next = jobs.job(submitted);
      next->threads = threads_each;
      if (!queue.submit(*next)) return;
    }
  };

  bool halted = false;
  const auto halt = [&] {
    if (!std::exchange(halted, true)) queue.halt();
  };
  std::exception_ptr error;
  const auto halting_on_error = [&](const auto& work) {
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
    result.end == End::interrupted ? halt() : jobs.finish(result);
  };

  do {
    if (jobs.stop != nullptr && *jobs.stop) halt();
    if (!halted) halting_on_error(fill_queue);
    const std::vector<JobResult> results = queue.collect();
    unfinished -= results.size();
    for (const JobResult& result : results) halting_on_error([&] { take(result); });
    if (jobs.tick) halting_on_error(jobs.tick);
  } while (unfinished > 0 || (submitted < jobs.count && !halted));
  if (error) std::rethrow_exception(error);
  return !halted;
}

}  // namespace brood::jobs

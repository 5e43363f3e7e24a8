#include "brood/jobs/serve.hpp"

#include <fcntl.h>

#include "brood/jobs/job_runner.hpp"
#include "brood/plugins/check_run.hpp"

namespace brood {

int serve_jobs(int descriptor, Registry registry) try {
  // The link gets a copy, so that the parent sees the socket close only once the process has ended.
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  WorkerLink link(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), registry);
  Planner planner(registry);
  planner.files().use_pipe_copies(link.manifest().pipe_copies);
  jobs::JobRunner runner(planner, link.signals());
  link.serve([&](const Json& request) {
    // A job is an array, and a measurement of `brood check` an object.
    if (request.is_object()) return encode_message(answer_check(registry, request));
    const auto job = request.get<jobs::Job>();
    try {
      return jobs::encode_result(runner.run(job));
    } catch (const std::exception&) {
      return jobs::encode_result(jobs::result_of_exception(job));
    }
  });
  return 0;
} catch (const Failure&) {
  return 1;  // The parent has been told why, or has gone.
}

}  // namespace brood

/// For lib/brood-worker, which loads the library by its path.
extern "C" int brood_serve_jobs(int descriptor) { return brood::serve_jobs(descriptor); }

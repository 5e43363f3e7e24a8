#pragma once

#include "brood/sdk/registry.hpp"

namespace brood {

/// The whole life of a worker process. A program that SweepOptions::worker_command names calls it
/// with the number in its last argument, and exits with the result.
int serve_jobs(int descriptor, Registry registry = builtin_registry());

}  // namespace brood

#include "brood/jobs/link.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "brood/core/error.hpp"
#include "brood/plugins/installation.hpp"

namespace brood::jobs {
namespace {

/// 0 if the variable is not set, or not a positive number.
std::size_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::max(0, std::atoi(text));
}

/// The ranks that an MPI launcher has started, or 0 if there is none.
std::size_t launched_ranks() {
  // From Open MPI's mpirun, and from MPICH's or srun --mpi=pmi2.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"})
    if (const std::size_t size = number_in(variable); size > 0) return size;
  // srun --mpi=pmix is some clusters' default even for one task.
  return std::getenv("PMIX_RANK") != nullptr ? number_in("SLURM_STEP_NUM_TASKS") : 0;
}

}  // namespace

std::unique_ptr<Link> join_launched_ranks() {
  const std::size_t ranks = launched_ranks();
  if (ranks <= 1) return nullptr;
  const auto path = library_file().parent_path() / "libbrood_mpi.so";
  // Open MPI's own plugins look for its symbols globally.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "brood_open_link") : nullptr;
  if (entry == nullptr)
    throw InputError(fmt::format(
        "an MPI launcher started brood, but it has no MPI ({}); build it where MPI is installed, "
        "or divide the work with --shard",
        dlerror()));
  std::unique_ptr<Link> link(reinterpret_cast<Link* (*)()>(entry)());
  // Under another MPI's launcher, each process believes that it is alone.
  if (static_cast<std::size_t>(link->size()) != ranks)
    throw InputError(fmt::format(
        "the launcher started {} ranks, but MPI sees {}, so brood was built with another MPI than "
        "the launcher's; use the matching mpirun, or divide the work with --shard",
        ranks, link->size()));
  return link;
}

LaunchedTask launched_task() {
  const LaunchedTask task{number_in("SLURM_PROCID"), number_in("SLURM_STEP_NUM_TASKS")};
  // In `srun --pty bash`, only the first task has a shell to start brood from.
  const bool interactive = std::getenv("SLURM_PTY_PORT") != nullptr;
  return launched_ranks() == 0 && !interactive && task.index < task.count ? task : LaunchedTask{};
}

}  // namespace brood::jobs

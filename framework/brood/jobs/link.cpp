#include "brood/jobs/link.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "brood/core/error.hpp"
#include "brood/plugins/installation.hpp"

namespace brood::sweep {
namespace {

bool launched() {
  // From Open MPI's mpirun, and from MPICH's or srun --mpi=pmi2.
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr) size = std::getenv("PMI_SIZE");
  // srun --mpi=pmix is some clusters' default even for one task.
  if (size == nullptr && std::getenv("PMIX_RANK") != nullptr)
    size = std::getenv("SLURM_STEP_NUM_TASKS");
  return size != nullptr && std::atoi(size) > 1;
}

}  // namespace

std::unique_ptr<Link> join_launched_ranks() {
  if (!launched()) return nullptr;
  const auto path = library_file().parent_path() / "libbrood_mpi.so";
  // Open MPI's own plugins look for its symbols globally.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "brood_open_link") : nullptr;
  if (entry == nullptr)
    throw InputError(fmt::format(
        "an MPI launcher started brood, but it has no MPI ({}); build it where MPI is installed, "
        "or divide the work with --shard",
        dlerror()));
  return std::unique_ptr<Link>(reinterpret_cast<Link* (*)()>(entry)());
}

}  // namespace brood::sweep

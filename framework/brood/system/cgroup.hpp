#pragma once

#include <filesystem>
#include <limits>

namespace brood {

/// What Linux's control groups allow this process. Docker, Kubernetes and Slurm set them.
struct CgroupLimits {
  double cores = std::numeric_limits<double>::infinity();
  double bytes = std::numeric_limits<double>::infinity();
};

/// The tightest limits of the process's groups and their parents, in version 1 or 2. `root` holds
/// proc/ and sys/.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace brood

#include "brood/system/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace brood {
namespace {

namespace fs = std::filesystem;

/// The number at this place in a file, or 0 if the file is absent or says "max".
double number_in(const fs::path& file, int place = 0) {
  std::ifstream input(file);
  double number = 0;
  for (int i = 0; i <= place; ++i) input >> number;
  return input ? number : 0;
}

/// Version 1 writes -1 for no limit.
void tighten(double& limit, double amount, double unit = 1) {
  if (amount > 0 && unit > 0) limit = std::min(limit, amount / unit);
}

}  // namespace

CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:GROUP. Version 2 names no controllers.
  for (std::string number, controllers, name; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, name);) {
    for (fs::path group = name;; group = group.parent_path()) {
      const fs::path folder = root / "sys/fs/cgroup" / controllers / group.relative_path();
      if (controllers.empty()) {
        tighten(limits.cores, number_in(folder / "cpu.max"), number_in(folder / "cpu.max", 1));
        tighten(limits.bytes, number_in(folder / "memory.max"));
      } else {
        tighten(limits.cores, number_in(folder / "cpu.cfs_quota_us"),
                number_in(folder / "cpu.cfs_period_us"));
        tighten(limits.bytes, number_in(folder / "memory.limit_in_bytes"));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return limits;
}

}  // namespace brood

#include "brood/system/machine.hpp"

#include "brood/core/targets.hpp"

#include <hwy/targets.h>
#include <sys/resource.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "brood/core/error.hpp"
#include "brood/system/cgroup.hpp"

namespace brood {
namespace {

std::string simd_name(std::int64_t target) {
  if (target == HWY_AVX3) return "avx512";
  if (target == HWY_AVX2) return "avx2";
  return target == HWY_NEON ? "neon" : "portable";
}

const std::vector<std::int64_t>& machine_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::int64_t& chosen_target() {
  static std::int64_t target = machine_targets().front();
  return target;
}

}  // namespace

std::string version() { return BROOD_VERSION; }

std::string cpu_name() {
  static const std::string name = [] {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);)
      if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    return std::string("unknown");
  }();
  return name;
}

std::size_t default_threads() {
  static const double quota = std::ceil(cgroup_limits().cores);
  const int cores = static_cast<int>(std::min<double>(tbb::info::default_concurrency(), quota));
  const char* allocation = std::getenv("SLURM_CPUS_PER_TASK");
  return allocation == nullptr ? cores : std::clamp(std::atoi(allocation), 1, cores);
}

double usable_memory() {
  static const double container = cgroup_limits().bytes;
  double bytes = std::min(container, static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize());
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  return bytes;
}

std::vector<std::string> available_simd() {
  std::vector<std::string> names;
  for (const std::int64_t target : machine_targets()) names.push_back(simd_name(target));
  return names;
}

std::string current_simd() { return simd_name(chosen_target()); }

void use_simd(const std::string& name) {
  const auto target = std::ranges::find(machine_targets(), name, simd_name);
  if (target == machine_targets().end())
    throw InputError(unknown_name("instruction set (for this machine)", name, available_simd()));
  chosen_target() = *target;
  hwy::SetSupportedTargetsForTest(*target);
  hwy::GetChosenTarget().Update(*target);
}

}  // namespace brood

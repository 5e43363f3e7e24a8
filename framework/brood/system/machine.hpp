#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace brood {

std::string version();
std::string cpu_name();

/// The cores that this process may use: its affinity mask, capped by a Slurm allocation and by a
/// container's CPU quota.
std::size_t default_threads();
/// The bytes that this process may use: the machine's memory, capped by `ulimit` and by the limit
/// of a container or a Slurm job.
double usable_memory();

/// The instruction sets that this machine can run, best first: avx512, avx2, neon, portable.
std::vector<std::string> available_simd();
std::string current_simd();
/// Makes every kernel of the process use this instruction set. Throws InputError.
void use_simd(const std::string& name);

}  // namespace brood

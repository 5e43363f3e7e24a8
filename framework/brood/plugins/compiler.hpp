#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The C++ compiler as plugins use it: the one that built the library, or the one that the variable
// BROOD_CXX names. A source that does not compile throws InputError with the compiler's message.

namespace brood {

/// Text that differs whenever compile_plugin() could make another library from the same files.
std::string compiler_identity();

/// The headers that a source includes, directly or not, apart from brood's and the system's. Each
/// is relative to the source's folder, unless it was included by an absolute path.
std::vector<std::string> local_includes(const std::filesystem::path& source);

void compile_plugin(const std::filesystem::path& source, const std::filesystem::path& library);

}  // namespace brood

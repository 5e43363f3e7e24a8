#pragma once

#include <string>

namespace brood {

/// A hash of the program or shared library that holds `address` (the program, for null), and of the
/// libraries that it needs, directly or not. Brood's own library and those that it needs are left
/// out. Throws InputError if one of the files cannot be read.
std::string hash_loaded_code(const void* address);
/// The same for those libraries alone.
std::string hash_dependencies(const void* address);

}  // namespace brood

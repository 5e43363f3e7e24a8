#pragma once

#include <filesystem>
#include <string>

namespace brood {

struct Scaffold {
  std::filesystem::path source;
  std::filesystem::path experiment;
};

/// Writes NAME.cpp or NAME.py, a working plugin, and experiment.toml, which sets it against rivals.
/// Throws InputError, having written nothing, if either file exists or the name is taken.
/// `kind` is that of a component, or "vector" for a problem on a plain vector.
Scaffold write_scaffold(const std::string& kind, const std::string& name,
                        const std::filesystem::path& folder, const std::string& extension = ".cpp");

}  // namespace brood

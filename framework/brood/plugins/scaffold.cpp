#include "brood/plugins/scaffold.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "brood/core/error.hpp"
#include "brood/plugins/installation.hpp"
#include "brood/plugins/listing.hpp"
#include "brood/sdk/registry.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

/// The template `KIND.extension`, in which the component is called my_KIND.
std::string filled_template(const std::string& kind, const std::string& extension,
                            const std::string& name) {
  const fs::path file = installation() / "share/brood/scaffolds" / (kind + extension);
  return boost::replace_all_copy(read_file(file), "my_" + kind, name);
}

}  // namespace

Scaffold write_scaffold(const std::string& kind, const std::string& name, const fs::path& folder) {
  // Refuses what loading it would refuse.
  builtin_registry().add(
      {.kind = kind == "vector" ? Kind::problem : kind_named(kind), .name = name});
  Scaffold scaffold{folder / (name + ".cpp"), folder / "experiment.toml"};
  for (const fs::path& file : {scaffold.source, scaffold.experiment})
    if (std::error_code unreadable; fs::exists(fs::symlink_status(file, unreadable)))
      throw InputError(file.string() + " exists already; choose another folder with --out");

  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("{}: cannot make this folder: {}", folder.string(), error.message()));
  write_file(scaffold.source, filled_template(kind, ".cpp", name));
  write_file(scaffold.experiment, filled_template(kind, ".toml", name));
  return scaffold;
}

}  // namespace brood

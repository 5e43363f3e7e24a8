#include "brood/plugins/scaffold.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cctype>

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

void require_python_form(const std::string& kind, const std::string& name) {
  if (kind == "trainer" || kind == "network")
    throw InputError(fmt::format("a {} is written in C++; leave out --python", kind));
  const std::string reserved =
      " False None True and as assert async await break class continue def del elif else except "
      "finally for from global if import in is lambda nonlocal not or pass raise return try while "
      "with yield brood np numpy ";
  if (std::isdigit(name.front()) != 0 || reserved.find(' ' + name + ' ') != std::string::npos)
    throw InputError(fmt::format("\"{}\" cannot name a Python function; choose another", name));
}

}  // namespace

Scaffold write_scaffold(const std::string& kind, const std::string& name, const fs::path& folder,
                        const std::string& extension) {
  // Refuses what loading it would refuse.
  builtin_registry().add(
      {.kind = kind == "vector" ? Kind::problem : kind_named(kind), .name = name});
  if (extension == ".py") require_python_form(kind, name);
  Scaffold scaffold{folder / (name + extension), folder / "experiment.toml"};
  for (const fs::path& file : {scaffold.source, scaffold.experiment})
    if (std::error_code unreadable; fs::exists(fs::symlink_status(file, unreadable)))
      throw InputError(file.string() + " exists already; choose another folder with --out");

  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("{}: cannot make this folder: {}", folder.string(), error.message()));
  write_file(scaffold.source, filled_template(kind, extension, name));
  write_file(scaffold.experiment,
             boost::replace_all_copy(filled_template(kind, ".toml", name), ".cpp", extension));
  return scaffold;
}

}  // namespace brood

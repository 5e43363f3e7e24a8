#include <fmt/format.h>

#include "brood/plugins/scaffold.hpp"
#include "brood/system/process.hpp"
#include "cli/command.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood new KIND NAME [--python] [--out FOLDER]

Writes NAME.cpp, a working plugin to edit, and experiment.toml, which compares it with its rivals.
KIND is selection, crossover, mutation, elitism, trainer, network, problem (a fitness function of a
network) or vector (a function of a plain vector). No file is overwritten.

  brood new crossover my_blend
  brood new mutation my_noise --python)";

int create(const Arguments& arguments) {
  po::options_description options("Options");
  options.add_options()("out", po::value<std::string>()->value_name("FOLDER"),
                        "where to write them (default: NAME)")(
      "python", "write NAME.py instead, for any kind but trainer and network");
  po::variables_map given;
  const Arguments names = parse(arguments, usage, options, given, 2, 2);

  const std::filesystem::path folder =
      given.count("out") != 0 ? given["out"].as<std::string>() : names[1];
  const Scaffold scaffold =
      write_scaffold(names[0], names[1], folder, given.count("python") != 0 ? ".py" : ".cpp");
  fmt::print(
      "Wrote {0} and {1}. Edit the first, then:\n"
      "  brood check {0}\n"
      "  brood sweep {1} --out {2}\n"
      "  brood report {2} --out {3}\n",
      shell_quoted(scaffold.source), shell_quoted(scaffold.experiment),
      shell_quoted(folder / "results"), shell_quoted(folder / "report"));
  return 0;
}

const Command command(80, "new", "start a plugin, with an experiment to test it", create);

}  // namespace
}  // namespace brood::cli

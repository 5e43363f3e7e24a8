#include "brood/plugins/check.hpp"

#include <fmt/format.h>

#include "brood/plugins/components_to_check.hpp"
#include "cli/plugin_guard.hpp"
#include "cli/plugin_options.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood check FILE | [KIND] NAME [OPTIONS]

Tests whether components keep the contract that repeatable results rest on, and measures their
cost. It takes all the components of a plugin, or one by name. The exit status is 1 if a rule is
broken.

  brood check my_blend.cpp
  brood check crossover sbx
  brood check my_blend:alpha=2 --plugin my_blend.cpp)";

std::string line_of(const Finding& finding) {
  const char* mark = finding.verdict == Finding::Verdict::broken ? "FAIL"
                     : finding.verdict == Finding::Verdict::kept ? "ok"
                                                                 : "";
  return fmt::format("  {:<6}{}{}{}\n", mark, finding.rule, finding.detail.empty() ? "" : ": ",
                     finding.detail);
}

int check(const Arguments& arguments) {
  po::options_description options("Options");
  add_plugin_option(options);
  po::variables_map given;
  const Arguments names = parse(arguments, usage, options, given, 1, 2);

  const PluginGuard guard(plugin_paths(given));
  const auto print = [&](const Finding& finding) { guard.print(line_of(finding)); };
  Registry registry = registry_with_plugins(given);
  bool all_kept = true;
  for (const auto& [kind, spec] : components_to_check(registry, names)) {
    guard.print(fmt::format("{} {}\n", name_of(kind), spec.name));
    all_kept &= check_component(registry, kind, spec, print);
  }
  return all_kept ? 0 : exit_failed;
}

const Command command(90, "check", "test a plugin against the contract", check);

}  // namespace
}  // namespace brood::cli

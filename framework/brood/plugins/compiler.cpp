#include "brood/plugins/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "brood/core/error.hpp"
#include "brood/plugins/installation.hpp"
#include "brood/sdk/stamp.hpp"
#include "brood/system/process.hpp"

namespace brood {
namespace {

namespace fs = std::filesystem;

fs::path include_folder() { return installation() / "include"; }

/// The folders of headers that the environment adds, such as those of a cluster's modules.
std::vector<std::string> environment_includes() {
  std::vector<std::string> folders;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    std::istringstream list(value != nullptr ? value : "");
    for (std::string folder; std::getline(list, folder, ':');)
      folders.push_back(fs::absolute(folder.empty() ? "." : folder));
  }
  return folders;
}

// The arithmetic flags are those of the built-in components, so a file gives the same bits either
// way. None names a CPU: the nodes of a cluster share one cache. Hidden symbols let two plugins use
// one name for different structs.
std::vector<std::string> compiler_command() {
  const char* chosen = std::getenv("BROOD_CXX");
  return {chosen != nullptr && *chosen != '\0' ? chosen : BROOD_CXX,
          "-std=c++20",
          "-O3",
          "-ffp-contract=off",
          "-fno-math-errno",
          "-fPIC",
          "-fvisibility=hidden",
          "-Werror=return-type",
          "-pipe"};
}

/// The source as an argument that cannot be taken for an option or a file of options.
fs::path as_argument(const fs::path& source) {
  return source.native().find_first_of("-@") == 0 ? "." / source : source;
}

std::string run_compiler(const fs::path& source, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = compiler_command();
  command.insert(command.end(), {"-I", include_folder(), "-xc++", as_argument(source)});
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProcessResult result;
  try {
    result = run_process(command);
  } catch (const Failure& error) {
    throw Failure(fmt::format("{}: {}; install g++, or name a C++20 compiler in BROOD_CXX",
                              source.string(), error.what()));
  }
  if (result.status == 0) return result.output;
  if (result.output.ends_with('\n')) result.output.pop_back();
  throw InputError(fmt::format("{}: it does not compile:\n{}", source.string(), result.output));
}

/// Splits a Makefile rule, in which `\ `, `\#` and `$$` stand for their second character.
std::vector<std::string> words_of_rule(const std::string& rule) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < rule.size(); ++i) {
    const std::string_view pair = std::string_view(rule).substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$")
      words.back() += rule[++i];
    else if (rule[i] == ' ' || rule[i] == '\n' || pair == "\\\n")
      words.emplace_back();
    else
      words.back() += rule[i];
  }
  std::erase(words, "");
  return words;
}

}  // namespace

std::string compiler_identity() {
  return fmt::format("{}; {}; {}; {}", BROOD_STAMP, BROOD_CXX_BUILD,
                     fmt::join(compiler_command(), " "), fmt::join(environment_includes(), ":"));
}

std::vector<std::string> local_includes(const fs::path& source) {
  const auto files_read = [&](const char* option) {
    return words_of_rule(run_compiler(source, {"-w", option, "-MT", "plugin"}));
  };
  std::vector<std::string> words = files_read("-MM");
  // -MM leaves out the system's headers, and counts those of CPLUS_INCLUDE_PATH among them.
  if (const std::vector<std::string> folders = environment_includes(); !folders.empty())
    for (const std::string& header : files_read("-M")) {
      const auto holds_it = [&](const fs::path& folder) {
        return fs::weakly_canonical(fs::absolute(header))
            .native()
            .starts_with((fs::weakly_canonical(folder) / "").native());
      };
      if (std::ranges::any_of(folders, holds_it) && std::ranges::count(words, header) == 0)
        words.push_back(header);
    }
  // The rule is "plugin: SOURCE HEADER...", and a header's path starts with the source's folder.
  const std::string folder = fs::path(words.at(1)).remove_filename();
  const std::string own_headers = include_folder() / "brood/";
  std::vector<std::string> includes;
  for (auto word = words.begin() + 2; word != words.end(); ++word)
    if (!word->starts_with(own_headers))
      includes.push_back(word->starts_with(folder) ? word->substr(folder.size())
                                                   : fs::absolute(*word).string());
  return includes;
}

void compile_plugin(const fs::path& source, const fs::path& library) {
  run_compiler(source, {"-shared", "-Wl,--no-undefined", "-xnone", library_file(), "-o", library});
}

}  // namespace brood

#include "cli/program.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <map>

#include "brood/core/error.hpp"
#include "brood/system/machine.hpp"
#include "cli/command.hpp"

namespace brood::cli {
namespace {

struct Listing {
  std::string name;
  std::string summary;
  int (*main)(const Arguments&);
};

std::multimap<int, Listing>& commands() {
  static std::multimap<int, Listing> all;
  return all;
}

void print_usage(std::FILE* stream) {
  fmt::print(stream, "brood trains neural networks with genetic algorithms.\n\n");
  fmt::print(stream, "Usage: brood COMMAND [OPTIONS]\n\n");
  for (const auto& [place, command] : commands())
    fmt::print(stream, "  {:<9}{}\n", command.name, command.summary);
  fmt::print(stream,
             "\nbrood COMMAND --help explains a command; brood --version names the release.\n");
}

int dispatch(const Arguments& arguments) {
  if (arguments.empty()) {
    print_usage(stderr);
    return exit_bad_input;
  }
  const std::string& name = arguments.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print_usage(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("brood {}\n", version());
    return 0;
  }
  std::vector<std::string> names;
  for (const auto& [place, command] : commands()) {
    if (command.name == name) return command.main({arguments.begin() + 1, arguments.end()});
    names.push_back(command.name);
  }
  throw InputError(unknown_name("command", name, names));
}

}  // namespace

Command::Command(int place, std::string name, std::string summary, int (*main)(const Arguments&)) {
  commands().emplace(place, Listing{std::move(name), std::move(summary), main});
}

int run_program(const Arguments& arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then a failed write, as a full disk is.
  try {
    const int status = dispatch(arguments);
    flush_output();
    return status;
  } catch (const HelpShown&) {
    return 0;
  } catch (const OutputClosed&) {
    return 128 + SIGPIPE;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "brood: out of memory; this process may use %.1f GB\n",
                 usable_memory() / 1e9);
    return exit_failed;
  } catch (const InputError& error) {
    std::cerr << "brood: " << error.what() << '\n';
    return exit_bad_input;
  } catch (const std::exception& error) {
    std::cerr << "brood: " << error.what() << '\n';
    return exit_failed;
  }
}

}  // namespace brood::cli

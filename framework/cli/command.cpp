#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>

#include "brood/core/error.hpp"
#include "brood/run/train_options.hpp"
#include "brood/system/machine.hpp"

namespace brood::cli {
namespace {

std::atomic<bool> stop_requested = false;

void request_stop(int signal) {
  if (stop_requested.exchange(true) && signal == SIGINT) std::_Exit(exit_interrupted);
}

}  // namespace

Arguments parse(const Arguments& arguments, const std::string& usage,
                po::options_description& options, po::variables_map& given, std::size_t least,
                std::size_t most) {
  options.add_options()("help,h", "show this help");
  Arguments rest;
  try {
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const auto parsed = po::command_line_parser(arguments).options(options).style(style).run();
    po::store(parsed, given);
    if (given.count("help") != 0) {
      std::cout << usage << "\n\n" << options;
      throw HelpShown{};
    }
    po::notify(given);
    rest = po::collect_unrecognized(parsed.options, po::include_positional);
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& option : options.options()) names.push_back("--" + option->long_name());
    const std::string name = error.get_option_name();
    throw InputError(unknown_name("option", name.substr(0, name.find('=')), names));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
  const std::string first_line = usage.substr(0, usage.find('\n'));
  if (rest.size() > most)
    throw InputError(fmt::format("unexpected argument \"{}\"\n{}", rest[most], first_line));
  if (rest.size() < least) throw InputError("an argument is missing\n" + first_line);
  return rest;
}

void add_machine_options(po::options_description& options) {
  options.add_options()                                                                         //
      ("threads", po::value<int>()->value_name("N"), "threads (default: the cores allocated)")  //
      ("simd", po::value<std::string>()->value_name("NAME"),
       "avx512, avx2 or portable (default: the best); results do not depend on it");
}

std::size_t apply_machine_options(const po::variables_map& given) {
  if (given.count("simd") != 0) use_simd(given["simd"].as<std::string>());
  return given.count("threads") == 0 ? default_threads()
                                     : checked_threads(given["threads"].as<int>());
}

void tell(const std::string& text) { std::fputs(text.c_str(), stderr); }

void warn(const std::string& message) { tell("brood: " + message + '\n'); }

void flush_output() {
  errno = 0;
  // errno no longer holds the cause of an earlier failure, so one more byte asks for it again.
  if (std::ferror(stdout) != 0) std::fputc('\n', stdout);
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  if (errno == EPIPE) throw OutputClosed{};
  throw Failure(std::string("cannot write the output: ") + std::strerror(errno != 0 ? errno : EIO));
}

const std::atomic<bool>& stop_on_signals() {
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  std::signal(SIGUSR1, request_stop);  // The one that mpirun passes on without ending its job.
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  std::signal(SIGPIPE, [](int) {});  // Not SIG_IGN, which the programs that we start would inherit.
  return stop_requested;
}

}  // namespace brood::cli

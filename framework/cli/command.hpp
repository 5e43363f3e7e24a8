#pragma once

#include <atomic>
#include <boost/program_options.hpp>
#include <string>
#include <vector>

namespace brood::cli {

using Arguments = std::vector<std::string>;
namespace po = boost::program_options;

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_interrupted = 130;

/// Each command's file defines one at namespace scope, which adds it to the program.
struct Command {
  /// `place` orders the commands in the help.
  Command(int place, std::string name, std::string summary, int (*main)(const Arguments&));
};

/// Thrown by parse() once it has printed the help.
struct HelpShown {};

/// Parses a command's arguments. `usage` heads its --help. Returns the arguments that are not
/// options, of which there must be `least` to `most`. Throws InputError or HelpShown.
Arguments parse(const Arguments& arguments, const std::string& usage,
                po::options_description& options, po::variables_map& given, std::size_t least = 0,
                std::size_t most = 0);

/// --threads and --simd.
void add_machine_options(po::options_description& options);
/// Applies --simd, and returns --threads or its default.
std::size_t apply_machine_options(const po::variables_map& given);

/// Writes to standard error. Unlike fmt::print it never throws, so a closed pipe ends no work.
void tell(const std::string& text);
/// The same, as a line that starts with "brood: ".
void warn(const std::string& message);

/// Thrown by flush_output() when the reader has gone, as `head` does. It is not worth a message.
struct OutputClosed {};
/// Throws Failure, with the cause, if any write to standard output has failed.
void flush_output();

/// From the first call on, SIGINT, SIGTERM, SIGUSR1 and SIGHUP set this flag, and a closed pipe no
/// longer kills the program. A second SIGINT exits.
const std::atomic<bool>& stop_on_signals();

}  // namespace brood::cli

#pragma once

#include <string>
#include <vector>

namespace brood::cli {

/// The whole `brood` command. Returns its exit status.
int run_program(const std::vector<std::string>& arguments);

/// In place of _exit(), which runs no handlers: a PluginGuard sees it as it sees exit().
[[noreturn]] void exit_at_once(int status);

}  // namespace brood::cli

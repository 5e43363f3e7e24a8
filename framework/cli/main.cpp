#include <unistd.h>

#include <cstdlib>

#include "cli/program.hpp"

int main(int argc, char** argv) { return brood::cli::run_program({argv + 1, argv + argc}); }

// These two run no handlers, so the program has its own. Its code calls them with failures only.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void _exit(int status) { brood::cli::exit_at_once(status); }
extern "C" void _Exit(int status) noexcept { _exit(status); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

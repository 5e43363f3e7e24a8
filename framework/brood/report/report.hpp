#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "brood/report/speed.hpp"
#include "brood/store/results_model.hpp"

namespace brood::report {

struct Written {
  std::filesystem::path page;
  std::vector<std::string> findings;  ///< The verdict, then each problem's result, in plain text.
  std::vector<std::string> cautions;
  /// Where the tables and figures of an earlier report went that the user had edited.
  std::vector<std::filesystem::path> moved;
};

/// Writes a report folder from folders of results and Google Benchmark's JSON files. It removes
/// what an earlier report wrote there, and touches nothing else. `focus` is as for
/// Results::focus_on; if it is empty, the focus is the user's own code. Throws InputError or
/// Failure.
Written write_report(const std::vector<std::filesystem::path>& inputs,
                     const std::filesystem::path& folder,
                     const std::vector<std::string>& focus = {});

Written write_report(store::Results results, const std::vector<Benchmarks>& benchmarks,
                     const std::filesystem::path& folder);

}  // namespace brood::report

// The experiments and helpers that the tests of whole sweeps share.
#pragma once

#include <fmt/format.h>

#include "brood/store/results.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing::sweeps {

namespace fs = std::filesystem;

inline const std::string operators = R"(
selection = "tournament:size=2"
crossover = "none"
elitism = "best:count=1"
)";

inline const std::string grid = R"(
seeds = 3
budget = { evaluations = 300 }
[[problem]]
name = "spirals"
points = 40
hidden = [4]
[[trainer]]
name = "adam"
learning_rate = [0.001, 0.05]
[[trainer]]
population = [8, 16]
mutation = "gaussian:sigma=0.1"
)" + operators;

inline const std::string race = R"(
seeds = 4
confirm_seeds = 3
sampler = { name = "race", samples = 10 }
budget = { evaluations = 200 }
[[problem]]
name = "spirals"
points = [40, 60]
hidden = [4]
[[trainer]]
name = "adam"
learning_rate = { min = 1e-4, max = 0.3, log = true }
[[trainer]]
population = { min = 4, max = 32 }
mutation = { name = "gaussian", sigma = { min = 0.001, max = 1, log = true } }
)" + operators;

inline const std::string confirmed_grid = "confirm_seeds = 4" + grid;

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

/// Without what depends on the machine and the moment.
inline std::vector<Json> records(const Sandbox& box, const std::vector<std::string>& names) {
  std::vector<fs::path> folders;
  folders.reserve(names.size());
  for (const std::string& name : names) folders.push_back(box / name);
  std::vector<Json> found;
  read_results(folders, [&](const Json& record) {
    Json& kept = found.emplace_back(record);
    for (const char* key : {"seconds", "cpu_seconds", "environment"}) kept.erase(key);
    kept["curve"].erase("cpu_seconds");
  });
  return found;
}

inline Json sweep(const Sandbox& box, const std::string& text,
                  const std::string& options = "--out r", int status = 0) {
  box.write("study.toml", text);
  const Completed done = box.brood("sweep study.toml --json " + options);
  INFO(done.err);
  REQUIRE(done.status == status);
  return Json::parse(done.out);
}

inline std::pair<int, int> ran_and_reused(const Json& counts) {
  return {counts["ran"], counts["reused"]};
}

}  // namespace brood::testing::sweeps

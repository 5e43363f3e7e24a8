#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/store/collector.hpp"

namespace brood::testing {

/// Made-up trials of one configuration on a classification problem.
struct Runs {
  std::string label;
  double accuracy = 0.8;  ///< The mean, on validation and test rows alike.
  double noise = 0.01;
  std::uint64_t seeds = 20;
  std::uint64_t first_seed = 1;
  std::string trainer = "ga";
  std::string method{};  ///< The label if empty.
  std::string problem = "wine";
  std::string stage = "main";
  double budget = 1000;
  Json varied = Json::object();
  bool plugin = false;  ///< Whether it runs the user's own code.
};

std::vector<Json> records_of(const std::vector<Runs>& all);

/// Turns a record into that of a trial that failed.
void fail(Json& record, const std::string& error = "diverged");

/// Turns a record into one of a problem with training rows alone. 0 stands for never solved.
void train_only(Json& record, double solved_at, double loss);

store::Results study_of(const std::vector<Json>& records, const std::vector<StudyInfo>& infos = {});

}  // namespace brood::testing

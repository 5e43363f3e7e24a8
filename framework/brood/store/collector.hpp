#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "brood/store/records.hpp"
#include "brood/store/results_model.hpp"
#include "brood/store/study.hpp"
#include "brood/store/wording.hpp"

namespace brood::store {

/// Makes Results of a sweep's records, which it takes one at a time and in any order.
class Collector {
 public:
  /// A brief record will do once its configuration has had a whole one.
  void add(records::Record record);
  Results finish(std::vector<StudyInfo> experiments) &&;

 private:
  struct Problem {
    ProblemResults results;
    bool has_metric = false;
    std::vector<double> guessing;
    std::map<std::pair<std::string, Stage>, Configuration> configurations;
  };

  void add_totals(const records::Record& record);

  Results results_;
  std::map<std::string, Problem, NaturalOrder> problems_;
};

/// All that the folders' current studies have. Throws InputError.
Results collect(const std::vector<std::filesystem::path>& folders);

/// What a leaderboard needs of a finished study. Much quicker: it leaves out most curves, and the
/// tuning of methods whose winners were confirmed.
Results collect_briefly(const Study& study, Records& records);

}  // namespace brood::store

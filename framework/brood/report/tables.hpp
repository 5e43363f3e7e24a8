#pragma once

#include <string>
#include <vector>

#include "brood/report/analysis.hpp"
#include "brood/report/document.hpp"
#include "brood/report/overall.hpp"

namespace brood::report {

/// The featured configurations of a problem, best first.
Table ranking_table(const Analysis& analysis);
/// The best `most` by their full labels, for look-up.
Table long_ranking_table(const Analysis& analysis, std::size_t most);
Table comparison_table(const Analysis& analysis);
/// What each short name stands for. It has no rows if all names are labels.
Table names_table(const Analysis& analysis);
/// Each method's tuning effort and best settings.
Table tuning_table(const Analysis& analysis);

/// It has no rows if the records hold none besides the headline metric and the loss.
Table other_metrics_table(const Analysis& analysis);

/// Every contender on every problem, a few problems to a table.
std::vector<Table> overview_tables(const std::vector<Analysis>& analyses, const Overall& overall);
Table mean_rank_table(const Overall& overall);
Table sign_test_table(const Overall& overall);

}  // namespace brood::report

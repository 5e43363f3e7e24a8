#include <fmt/format.h>

#include <algorithm>

#include "brood/report/findings.hpp"

namespace brood::report {
namespace {

/// A contender's results against its rivals, problem by problem.
struct Outcomes {
  std::size_t problems = 0;
  std::size_t tests = 0;
  std::map<Verdict, std::vector<std::string>> rivals;  ///< "sbx on xor".
  std::vector<std::string> first_on;
  std::set<std::string> sources;
  std::set<std::string> decided;  ///< Those of them with a significant result.
  double least_p_value = 1;

  /// Each problem has its own 5% chance of a false result. So the results are more than chance
  /// only if there are too many of them, or if one is too strong; each has half of the level.
  bool beyond_chance() const {
    const auto count = static_cast<double>(sources.size());
    return problems == 1 || least_p_value * static_cast<double>(problems) < significance / 2 ||
           statistics::success_interval(static_cast<double>(decided.size()), count).low >
               significance;
  }
};

Outcomes outcomes_of(const Contender& own, const std::vector<Analysis>& analyses,
                     const Overall& overall) {
  Outcomes outcomes;
  for (const Analysis& analysis : analyses) {
    const Entry* entry = own.best_on(analysis);
    if (entry == nullptr) continue;
    ++outcomes.problems;
    outcomes.sources.insert(analysis.problem->source);
    if (entry->rank == 1 && entry->failed < entry->runs())
      outcomes.first_on.push_back(analysis.problem->name);
    for (const Contender& rival : overall.contenders) {
      const Verdict verdict = analysis.verdict(entry, rival.best_on(analysis));
      if (verdict == Verdict::untested || (own.focus && rival.focus)) continue;
      ++outcomes.tests;
      const double p_value = analysis.comparison(entry, rival.best_on(analysis))->p_adjusted;
      outcomes.least_p_value = std::min(outcomes.least_p_value, p_value);
      if (p_value < significance) outcomes.decided.insert(analysis.problem->source);
      outcomes.rivals[verdict].push_back(
          analyses.size() == 1 ? rival.name : rival.name + " on " + analysis.problem->name);
    }
  }
  return outcomes;
}

void add_standing(Text& text, const Contender& own, const Outcomes& outcomes,
                  const std::vector<Analysis>& analyses, const Overall& overall) {
  const std::string field = counted(overall.contenders.size(), overall.noun);
  if (overall.contenders.size() == 1) {
    text.add("{} is the only {}, so nothing is compared.", {named(own.label), overall.noun});
  } else if (own.ranked()) {
    text.add("{} has a mean rank of {} among {} over {}.",
             {named(own.label), brief(own.mean_rank),
              counted(overall.friedman.mean_ranks.size(), overall.noun),
              counted(overall.problems, "problem")});
  } else if (analyses.size() > 1) {
    text.add("{} ranks first among {} on {} of {}.",
             {named(own.label), field, std::to_string(outcomes.first_on.size()),
              counted(outcomes.problems, "problem")});
  } else {
    const Analysis& analysis = analyses.front();
    text.add("{} has rank {} among {} on {}.",
             {named(own.label), std::to_string(own.best_on(analysis)->rank),
              counted(analysis.entries.size(), "configuration"), analysis.problem->name});
  }
}

void add_outcomes(Text& text, Outcomes outcomes) {
  if (outcomes.tests == 0) return;
  const std::vector<std::string>& better = outcomes.rivals[Verdict::better];
  const std::vector<std::string>& worse = outcomes.rivals[Verdict::worse];
  const std::string tests = counted(outcomes.tests, "comparison");
  const auto cases = [](const std::vector<std::string>& rivals) {
    if (rivals.empty()) return std::string("none");
    return std::to_string(rivals.size()) + (rivals.size() > 3 ? "" : " (" + listing(rivals) + ")");
  };
  if (!outcomes.decided.empty() && !outcomes.beyond_chance())
    text.add(" The result is {}: {} of {} stood out, which chance could give on {}.",
             {strong("inconclusive"), std::to_string(better.size() + worse.size()), tests,
              counted(outcomes.problems, "problem")});
  else if (!outcomes.decided.empty())
    text.add(" Of {} with a rival, it {} {} and {} {}.",
             {tests, strong("wins"), cases(better), strong("loses"), cases(worse)});
  else if (outcomes.rivals[Verdict::tie].size() == outcomes.tests)
    text.add(" It {} with every rival.", {strong("ties")});
  else if (outcomes.rivals[Verdict::inconclusive].empty())
    text.add(" The result is {}: there are too few seeds for any test to reach significance.",
             {strong("inconclusive")});
  else
    text.add(" The result is {}: in {}, no difference from a rival is more than chance could give.",
             {strong("inconclusive"), tests});
}

void add_across_problems(Text& text, const Contender& own, const Overall& overall) {
  if (!own.ranked()) return;
  if (!overall.testable) {
    text.add(
        " The mean ranks are not tested, since the runs that they rest on also chose the "
        "settings; add confirm_seeds = 20 to the experiment file.");
    return;
  }
  std::map<Verdict, std::vector<std::string>> rivals;
  for (const Contender* rival : overall.shown)
    rivals[overall.verdict(own, *rival)].push_back(rival->name);
  std::vector<std::string> clauses;
  if (!rivals[Verdict::better].empty())
    clauses.push_back("ahead of " + listing(rivals[Verdict::better]));
  if (!rivals[Verdict::worse].empty())
    clauses.push_back("behind " + listing(rivals[Verdict::worse]));
  if (!clauses.empty())
    text.add(" Across problems it is significantly {}.", {listing(clauses)});
  else if (!rivals[Verdict::too_few_runs].empty())
    text.add(" A test across problems cannot reach significance on fewer than {} problems{}.",
             {std::to_string(pairs_needed(overall.family.size())),
              overall.comparisons.size() == 1
                  ? " (sign test, p = " + p_value_text(overall.comparisons[0].p_adjusted) + ")"
                  : ""});
  else
    text.add(" Across problems, the sign tests are inconclusive.");
}

}  // namespace

std::vector<Text> verdicts(const std::vector<Analysis>& analyses, const Overall& overall) {
  constexpr std::size_t most = 3;
  std::vector<const Contender*> subjects = overall.shown;
  std::erase_if(subjects, [](const Contender* own) { return !own->focus; });
  if (subjects.empty()) subjects.push_back(overall.shown.front());
  std::vector<Text> all;
  for (const Contender* own : std::span(subjects).first(std::min(subjects.size(), most))) {
    Text& text = all.emplace_back();
    const Outcomes outcomes = outcomes_of(*own, analyses, overall);
    add_standing(text, *own, outcomes, analyses, overall);
    add_outcomes(text, outcomes);
    add_across_problems(text, *own, overall);
  }
  return all;
}

}  // namespace brood::report

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/store/leaderboard.hpp"
#include "brood/store/plain_text.hpp"
#include "brood/store/wording.hpp"

namespace brood::store {
namespace {

std::string number(double value) {
  return std::isfinite(value) ? fmt::format("{:#.4g}", value) : "";
}

int digits_for(const statistics::Interval& interval) {
  return std::max(4, digits_to_show(interval.low, interval.high));
}

/// An infinite score is shown, unless it stands for failed runs.
std::string score_text(const Entry& entry) {
  const auto& [value, interval] = entry.typical;
  if (std::isinf(value) && entry.failed > 0) return "";
  return fmt::format("{:#.{}g}", value, digits_for(interval));
}

std::string interval_text(const statistics::Interval& interval) {
  if (!std::isfinite(interval.high - interval.low)) return "";
  return fmt::format("[{0:.{2}g}, {1:.{2}g}]", interval.low, interval.high, digits_for(interval));
}

/// Each cell with its heading. It is empty where it does not apply.
std::vector<std::pair<std::string, std::string>> row_of(const Leaderboard& board,
                                                        const Entry& entry) {
  const ProblemResults& problem = *board.problem;
  const Configuration& own = *entry.configuration;
  const Measure& headline = problem.headline;
  const auto when = [](bool applies, const std::string& text) { return applies ? text : ""; };
  const auto heading = [](const Measure& measure) {
    return name_of(measure.part) + (" " + measure.name);
  };
  return {{"rank", fmt::to_string(entry.rank)},
          {heading(headline.on(Part::validation)),
           when(headline.part == Part::test, number(headline.flip(own.standing.validation_cost)))},
          {heading(headline), when(headline != board.reported,
                                   number(typical_score(headline, column(own, &Trial::headline))))},
          {heading(board.reported), score_text(entry)},
          {"95% interval", when(!board.tests_speed, interval_text(entry.typical.interval))},
          {"solved", when(problem.solvable, fmt::format("{}/{}", entry.solved, entry.runs()))},
          {"evals to solve",
           when(entry.solved > 0, fmt::format("{:.0f}", own.standing.expected_evaluations))},
          {"CPU each", when(entry.failed < entry.runs(), duration_text(entry.cpu_seconds))},
          {"failed", when(entry.failed > 0, fmt::to_string(entry.failed))},
          {fmt::format("against #{}", board.subject->rank),
           name_of(board.verdict(&entry, board.subject))},
          {"configuration", own.label}};
}

std::string heading_of(const Leaderboard& board, std::size_t count, std::size_t shown) {
  const Entry& best = board.leader();
  const Stage stage = best.configuration->stage;
  std::string text =
      fmt::format("{}: {} on {}", board.problem->name,
                  counted(count, stage == Stage::confirm ? "winner"
                                 : stage == Stage::tune  ? "finalist"
                                                         : "configuration"),
                  counted(best.runs(), stage == Stage::confirm ? "fresh seed" : "seed"));
  if (shown < count) text += " (the first few, and the best of each method)";
  if (board.problem->guessing && board.problem->headline.name == "accuracy")
    text += "; guessing scores " + number(*board.problem->guessing);
  return text + '\n';
}

/// What the order of the table does and does not show.
std::string conclusion_of(const Leaderboard& board) {
  if (!supports_claims(*board.problem))
    return "Without test data these scores are too good, and nothing is tested.\n";
  if (board.comparisons.empty()) return "";
  auto rivals = board.rivals_of(board.subject);
  std::size_t tested = 0;
  for (const auto& [verdict, entries] : rivals) tested += entries.size();
  const std::size_t better = rivals[Verdict::better].size();
  const std::size_t worse = rivals[Verdict::worse].size();
  if (better + worse > 0)
    return fmt::format("{} is significantly better than {} and worse than {} of its {}.\n",
                       board.subject->name, better, worse, counted(tested, "rival"));
  if (!rivals[Verdict::too_few_runs].empty())
    return fmt::format("This order may be chance: with {}, a test needs at least {} seeds.\n",
                       counted(board.family.size(), "comparison"),
                       pairs_needed(board.family.size()));
  return fmt::format("This order may be chance: no test tells {} from a rival.\n",
                     board.subject->name);
}

}  // namespace

std::string leaderboard_text(const Leaderboard& board) {
  std::vector<std::vector<std::string>> rows(1);
  for (const auto& [heading, cell] : row_of(board, board.leader())) rows[0].push_back(heading);
  for (const Entry* entry : board.featured) {
    if (entry->dropped) continue;
    rows.emplace_back();
    for (const auto& [heading, cell] : row_of(board, *entry)) rows.back().push_back(cell);
  }
  const std::size_t finalists = std::ranges::count(board.entries, false, &Entry::dropped);
  return heading_of(board, finalists, rows.size() - 1) + aligned_table(rows, "rrrrrrrrrll") +
         conclusion_of(board) + '\n';
}

}  // namespace brood::store

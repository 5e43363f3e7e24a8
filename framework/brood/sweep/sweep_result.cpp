#include <fmt/format.h>

#include <algorithm>

#include "brood/store/plain_text.hpp"
#include "brood/sweep/sweep.hpp"

namespace brood {

std::string SweepResult::summary() const {
  std::string text = ranking;
  for (const Winner& winner : winners) {
    if (&winner == winners.data() || (&winner - 1)->problem != winner.problem)
      text += fmt::format("Best on {}: {}\n  {}\n", winner.problem, winner.label, winner.command);
    if (!winner.model.empty())
      text += fmt::format("  Model of {}: {}\n", winner.label, winner.model);
  }
  if (!text.empty()) text += '\n';
  for (const std::string& pair : skipped) text += fmt::format("Skipped {}\n", pair);
  text += fmt::format("Trials: {} ran, {} reused, {} failed", ran, reused, failed);
  if (missing > 0) text += fmt::format("; {} of the study still missing", missing);
  return text + ".\n";
}

std::string SweepResult::warnings() const {
  constexpr std::size_t most_notices = 20;
  std::string text = error_list(errors);
  for (std::size_t i = 0; i < std::min(notices.size(), most_notices); ++i)
    text += notices[i] + '\n';
  if (notices.size() > most_notices)
    text += fmt::format("... and {} more such trials\n", notices.size() - most_notices);
  if (killed > 0) text += fmt::format("Trials that were killed or ran out of memory: {}\n", killed);
  if (interrupted || killed > 0)
    text += "The sweep is unfinished; the same command continues it.\n";
  return text;
}

Json SweepResult::json() const {
  Json best = Json::array();
  for (const Winner& winner : winners)
    best.push_back({{"problem", winner.problem},
                    {"method", winner.method},
                    {"label", winner.label},
                    {"command", winner.command},
                    {"model", winner.model.empty() ? Json() : Json(winner.model)}});
  return {{"out", out.string()}, {"ran", ran},         {"reused", reused},
          {"failed", failed},    {"missing", missing}, {"interrupted", interrupted},
          {"skipped", skipped},  {"errors", errors},   {"winners", best}};
}

}  // namespace brood

#include "brood/sweep/tuning/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "brood/statistics/summary.hpp"
#include "brood/system/files.hpp"

namespace brood::sweep {
namespace {

std::size_t plugin_set_of(const Plan& plan) {
  std::size_t key = 0;
  for (const Origin& plugin : plan.plugins) key += std::hash<std::string>()(plugin.hash);
  return key;
}

}  // namespace

void PlannedSeries::add_seed() {
  series->trials.push_back(std::move(later.back()));
  later.pop_back();
  if (later.empty()) later.shrink_to_fit();
}

Standing PlannedSeries::standing(Records& records, std::size_t first, std::size_t last) {
  while (scores.size() < last)
    scores.push_back(score_of(records.read_brief(series->trials[scores.size()])));
  return standing_of(std::span(scores).subspan(first, last - first));
}

Tuning::Tuning(TuningContext& context, std::vector<SearchSpace> spaces)
    : context_(context), spaces_(std::move(spaces)) {
  const Experiment& experiment = context.experiment;
  const SearchSpace& first = spaces_.front();
  if (!experiment.sampler.tries_all(first.space()))
    for (const SearchSpace& space : spaces_) space.check(context.planner);
  sampler_ = experiment.sampler.type->make(
      {experiment.sampler, first.space(), first.axes(), experiment.seeds.size()});
  if (!sampler_->propose(*this)) sampler_.reset();
  must_confirm_ = !candidates_.empty() && !experiment.confirm_seeds.empty();
}

std::optional<std::size_t> Tuning::add(const Point& point) {
  if (context_.stop != nullptr && *context_.stop) throw PlanningStopped{};
  const std::size_t series_before = series_.size();
  Candidate& candidate = candidates_.emplace_back(Candidate{.point = point});
  try {
    for (const SearchSpace& space : spaces_)
      candidate.series.push_back(add_series(space, candidate.point, false));
  } catch (const InputError&) {
    for (; series_.size() > series_before; series_.pop_back()) context_.study.series.pop_back();
    candidates_.pop_back();
    throw;
  }
  if (series_.size() > series_before) return candidates_.size() - 1;
  candidates_.pop_back();
  return std::nullopt;
}

PlannedSeries* Tuning::add_series(const SearchSpace& space, const Point& point, bool confirms) {
  const Experiment& experiment = context_.experiment;
  const StudyProblem& problem = space.problem();
  const Method& method = space.method();
  const Configuration configuration = space.at(point);
  Plan plan;
  try {
    plan = space.plan(context_.planner, configuration, point);
  } catch (const Unsuited& why) {
    std::vector<std::string>& skipped = context_.study.info.skipped;
    const std::string pair = fmt::format("{} on {}: {}", method.title, problem.title, why.what());
    if (std::ranges::count(skipped, pair) == 0) skipped.push_back(pair);
    return nullptr;
  }
  context_.problems.try_emplace(space.problem_number(), plan.problem);
  // Methods that are tuned are ranked apart, so each lists a configuration that they share.
  const std::string owner = experiment.tunes() ? problem.title + '\n' + method.title
                                               : problem.family + '\n' + method.family;
  if (!confirms && !context_.listed.insert(hash_bytes(owner) + plan.identity).second)
    return nullptr;

  Json varied = Json::object();
  for (const auto& [name, value] : configuration.varied) varied[name] = value;
  const char* first_stage = experiment.tunes() ? "tune" : "main";
  Series& series = context_.study.series.emplace_back(
      Series{.place = {confirms, space.problem_number(), space.method_number(),
                       static_cast<std::uint32_t>(series_.size())},
             .stage = confirms ? "confirm" : first_stage,
             .problem = problem.title,
             .method = method.title,
             .label = configuration.label,
             .varied = dump_json(varied),
             .identity = plan.identity,
             .problem_identity = plan.problem_identity});
  const auto& seeds = confirms ? experiment.confirm_seeds : experiment.seeds;
  PlannedSeries& planned = series_.emplace_back(
      PlannedSeries{&space, &point, &seeds, &series, confirms, plugin_set_of(plan)});
  for (auto seed = seeds.rbegin(); seed != seeds.rend(); ++seed)
    planned.later.push_back(plan.trial_id(*seed));
  return &planned;
}

void Tuning::add_seed(std::size_t candidate) {
  ++candidates_[candidate].seed_count;
  for (PlannedSeries* planned : candidates_[candidate].series)
    if (planned != nullptr) planned->add_seed();
}

std::vector<double> Tuning::ranks(std::span<const std::size_t> candidates, std::size_t first,
                                  std::size_t last) {
  // Scores on different problems have different units, so their ranks are added instead.
  std::vector<double> sums(candidates.size());
  for (std::size_t problem = 0; problem < spaces_.size(); ++problem) {
    std::vector<Standing> standings;
    for (const std::size_t candidate : candidates) {
      PlannedSeries* planned = candidates_[candidate].series[problem];
      standings.push_back(planned != nullptr ? planned->standing(context_.records, first, last)
                                             : Standing{});
    }
    std::ranges::transform(sums, ranks_of(standings), sums.begin(), std::plus());
  }
  return statistics::ranks(sums);
}

void Tuning::confirm_winner() {
  std::vector<std::size_t> finalists;
  const std::size_t seeds = context_.experiment.seeds.size();
  for (std::size_t candidate = 0; candidate < candidates_.size(); ++candidate)
    if (seed_count(candidate) == seeds) finalists.push_back(candidate);
  const std::vector<double> places = ranks(finalists, 0, seeds);
  const Point& winner = point(finalists[std::ranges::min_element(places) - places.begin()]);
  for (const SearchSpace& space : spaces_)
    if (PlannedSeries* planned = add_series(space, winner, true))
      while (!planned->later.empty()) planned->add_seed();
}

bool Tuning::advance() {
  if (sampler_ && sampler_->propose(*this)) return true;
  sampler_.reset();
  if (!std::exchange(must_confirm_, false)) return false;
  confirm_winner();
  return true;
}

std::size_t Tuning::undecided() const {
  return spaces_.size() * ((sampler_ ? sampler_->unspent() : 0) +
                           (must_confirm_ ? context_.experiment.confirm_seeds.size() : 0));
}

}  // namespace brood::sweep

#include "brood/run/model_selector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "brood/core/error.hpp"

namespace brood {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t fewest_episodes = 4;

}  // namespace

ModelSelector::ModelSelector(const Task& task, const Facts& facts, const Budget& budget,
                             const BestCandidate& best_candidate)
    : task_(task),
      facts_(facts),
      best_candidate_(best_candidate),
      share_(budget.model_selection_cost),
      goal_(budget.goal.empty() ? facts.goal : budget.goal.front()),
      choosing_split_(task.has(Split::validation) ? Split::validation : Split::train),
      criterion_(goal_ ? Task::Criterion{choosing_split_} : task.criterion()),
      episodes_(validation_episodes(0)),
      best_score_{.loss = no_value, .metrics = std::vector(facts.metrics.size(), no_value)} {}

void ModelSelector::start_from(ConstGenes model) { consider(model, 0, true); }

void ModelSelector::observe(Trainer& trainer, double evaluations, double work_share,
                            FunctionRef<double()> cpu_seconds) {
  examined_ = false;
  least_gap_ =
      work_share < 1 ? std::max(1.0, 25 * cost_of(choosing_split_, episodes_) / work_share) : 1;
  const bool is_free = needs_no_scoring(trainer);
  if (is_free) take_best_candidate(evaluations);
  if (evaluations >= next_mark_) {
    const bool is_first = curve_.size() == 0;
    if (is_free ? best_candidate_.found() : is_first || can_afford(evaluations))
      examine(trainer, evaluations, cpu_seconds());
  } else if (!is_free && criterion_ && criterion_->split == Split::train && solved_at_ < 0 &&
             evaluations >= last_look_ + 2 / work_share && can_afford(evaluations)) {
    // A look costs an evaluation, so tiny minibatch generations get one only now and then.
    consider(trainer.model(), evaluations, false);
  }
}

void ModelSelector::conclude(Trainer& trainer, double evaluations, double cpu_seconds) {
  if (!examined_) examine(trainer, evaluations, cpu_seconds);
  if (best_.empty())
    throw Failure(
        fmt::format("the loss was NaN for every model, in {:g} evaluations", evaluations));
}

bool ModelSelector::needs_no_scoring(Trainer& trainer) const {
  return facts_.rows == 0 && !facts_.noisy && trainer.optimizer() != nullptr &&
         (best_candidate_.found() || facts_.episodes == 1);
}

void ModelSelector::take_best_candidate(double evaluations) {
  const BestCandidate& candidate = best_candidate_;
  if (!better(candidate.loss, seen_candidate_loss_)) return;
  seen_candidate_loss_ = candidate.loss;
  if (facts_.rows > 0) {
    const bool may_solve = criterion_ && solved_at_ < 0;
    if (may_solve || candidate.loss <= best_merit_.objective)
      consider(candidate.genes, evaluations, true);
    return;
  }
  Score score{.loss = candidate.loss, .episodes = facts_.episodes, .metrics = candidate.metrics};
  task_.derive(score);
  offer(candidate.genes, score, evaluations);
}

void ModelSelector::examine(Trainer& trainer, double evaluations, double cpu_seconds) {
  if (const std::size_t episodes = validation_episodes(evaluations); episodes > episodes_) {
    episodes_ = episodes;
    if (!best_.empty()) {
      best_score_ = score_counted(best_, choosing_split_, episodes_);
      best_merit_ = merit_of(best_score_);
      if (best_merit_.unsolved == 0 && solved_at_ < 0) solved_at_ = evaluations;
    }
  }
  if (!needs_no_scoring(trainer)) {
    const ConstGenes model = trainer.model();
    consider(model, evaluations, true);
    if (!std::ranges::equal(model, best_candidate_.genes)) take_best_candidate(evaluations);
  }
  while (next_mark_ <= evaluations)
    next_mark_ = std::max(next_mark_ * 1.03, next_mark_ + least_gap_);
  curve_.add(evaluations, cpu_seconds, best_loss(), trainer.diagnostics(), best_score_.metrics);
  examined_ = true;
}

void ModelSelector::consider(ConstGenes model, double evaluations, bool at_mark) {
  if (model.size() != task_.layout().size())
    throw Failure("the trainer's model() does not have layout().size() genes");
  last_look_ = evaluations;
  const auto diverged = [&] {
    return Failure(fmt::format(
        "diverged: the loss or a weight is not finite after {:g} evaluations", evaluations));
  };
  if (at_mark && !std::ranges::all_of(model, [](float gene) { return std::isfinite(gene); }))
    throw diverged();
  if (facts_.is_vector()) {
    inside_bounds_.assign(model.begin(), model.end());
    facts_.bounds.clip(inside_bounds_);
    model = inside_bounds_;
  }
  if (std::ranges::equal(model, best_)) return;

  if (criterion_ && solved_at_ < 0 && criterion_->split != choosing_split_ &&
      score_counted(model, criterion_->split, episodes_).solved)
    solved_at_ = evaluations;
  if (!at_mark && choosing_split_ != Split::train) return;

  Score score = score_counted(model, choosing_split_, episodes_);
  // A fitness function may have regions without a value; a network on rows has overflowed.
  if (facts_.rows > 0 && !std::isfinite(score.loss)) throw diverged();
  if (facts_.noisy && episodes_ < held_out_episodes && criterion_ && solves(score)) {
    Score whole = score_counted(model, choosing_split_, held_out_episodes);
    if (solves(whole)) score = std::move(whole), episodes_ = held_out_episodes;
  }
  if (at_mark || merit_of(score).unsolved == 0) offer(model, score, evaluations);
}

Score ModelSelector::score_counted(ConstGenes model, Split split, std::size_t episodes) {
  cost_ += cost_of(split, episodes);
  return task_.score_sample(model, split, episodes);
}

bool ModelSelector::solves(const Score& score) const {
  if (goal_) return score.loss <= *goal_;
  return criterion_ && criterion_->split == choosing_split_ && score.solved;
}

ModelSelector::Merit ModelSelector::merit_of(const Score& score) const {
  const bool is_whole = !facts_.noisy || score.episodes == held_out_episodes;
  const double unsolved = is_whole && solves(score) ? 0 : 1;
  if (!facts_.noisy || score.infinite_episodes == 0)
    return {unsolved, score.objective_loss, score.loss};
  return {unsolved, static_cast<double>(score.infinite_episodes) / score.episodes,
          score.finite_loss};
}

void ModelSelector::offer(ConstGenes model, const Score& score, double evaluations) {
  if (std::isnan(score.loss)) return;
  const Merit merit = merit_of(score);
  if (merit.unsolved == 0 && solved_at_ < 0) solved_at_ = evaluations;
  if (!best_.empty() && !std::isnan(best_score_.loss) && !(merit < best_merit_)) return;
  improved_ = !best_.empty();
  best_merit_ = merit;
  best_score_ = score;
  best_.assign(model.begin(), model.end());
}

/// Few at first, so that a short run can afford several looks.
std::size_t ModelSelector::validation_episodes(double evaluations) const {
  constexpr double looks = 8;
  if (!facts_.noisy || share_ == 0) return held_out_episodes;
  const double most = share_ * evaluations / looks;
  if (most >= held_out_episodes) return held_out_episodes;
  return std::max(fewest_episodes, std::bit_floor(static_cast<std::size_t>(most)));
}

std::size_t ModelSelector::test_episodes(double evaluations) const {
  if (facts_.test_episodes > 0) return facts_.test_episodes;
  const double affordable = std::min<double>(share_ * evaluations / 3, held_out_episodes);
  return std::max(episodes_, static_cast<std::size_t>(affordable));
}

double ModelSelector::cost_of(Split split, std::size_t episodes) const {
  if (facts_.rows > 0) return static_cast<double>(task_.rows(split)) / facts_.rows;
  return static_cast<double>(split == Split::train ? facts_.episodes : episodes);
}

/// The run may end at any time, so what its last look and its final scores cost is kept in reserve.
bool ModelSelector::can_afford(double evaluations) const {
  if (share_ == 0) return true;
  const std::size_t episodes = std::max(episodes_, validation_episodes(evaluations));
  const double looks = episodes < held_out_episodes || episodes > episodes_ ? 3 : 2;
  double needed = looks * cost_of(choosing_split_, episodes);
  if (facts_.noisy && facts_.test_episodes == 0)
    needed += static_cast<double>(test_episodes(evaluations) + facts_.episodes);
  return cost_ + needed <= share_ * evaluations;
}

Score ModelSelector::final_score(Split split, double evaluations) const {
  if (facts_.rows > 0 || split != choosing_split_)
    return task_.score_sample(best_, split, test_episodes(evaluations));
  Score known = best_score_;
  task_.derive(known);
  return known;
}

std::optional<double> ModelSelector::solved_at() const {
  return solved_at_ < 0 ? std::nullopt : std::optional(solved_at_);
}

void ModelSelector::archive(Archive& archive) {
  Score& score = best_score_;
  archive(next_mark_, last_look_, solved_at_, cost_, seen_candidate_loss_, episodes_, examined_,
          improved_, best_merit_, best_);
  archive(score.loss, score.episodes, score.infinite_episodes, score.finite_loss, score.metrics);
  curve_.archive(archive);
}

void ModelSelector::restore_format_1(Archive& archive, FunctionRef<void(Genes)> adapt) {
  struct Point {
    double evaluations;
    float cpu_seconds, loss;
    Diagnostics diagnostics;
  };
  std::vector<Point> points;
  archive(next_mark_, last_look_, solved_at_, best_merit_, best_, points);
  if (best_.size() != task_.layout().size()) throw InputError("its model has another size");
  adapt(best_);
  episodes_ = held_out_episodes;
  if (facts_.rows > 0)
    best_merit_.objective = task_.score_sample(best_, choosing_split_, episodes_).objective_loss;
  best_score_.loss = best_merit_.loss;
  best_score_.episodes = facts_.noisy ? episodes_ : facts_.episodes;
  curve_ = {};
  for (const Point& point : points)
    curve_.add(point.evaluations, point.cpu_seconds, point.loss, point.diagnostics,
               best_score_.metrics);
  improved_ = !points.empty() && points.back().loss != points.front().loss;
  // It did not count its looks; there was one for each point at least.
  if (share_ == 0) cost_ = static_cast<double>(points.size()) * cost_of(choosing_split_, episodes_);
}

}  // namespace brood

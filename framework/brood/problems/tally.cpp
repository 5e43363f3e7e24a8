#include "brood/problems/tally.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "brood/sdk/scratch.hpp"

namespace brood {
namespace {

struct ClassCount {
  std::uint32_t actual = 0;
  std::uint32_t predicted = 0;
  std::uint32_t right = 0;
};

void add_class_measures(std::span<const ClassCount> counts, Tally& tally) {
  int present = 0;
  int scored = 0;
  for (const ClassCount& count : counts) {
    tally.accuracy += count.right;
    if (count.actual > 0) {
      tally.balanced_accuracy += static_cast<double>(count.right) / count.actual;
      ++present;
    }
    if (count.actual + count.predicted > 0 && (counts.size() > 2 || &count == &counts.back())) {
      tally.f1 += 2.0 * count.right / (count.actual + count.predicted);
      ++scored;
    }
  }
  tally.balanced_accuracy /= present;
  tally.f1 /= std::max(scored, 1);
}

/// Without softmax, for each row of a tile.
struct Errors {
  float sums[Tiles::tile_rows];  ///< Of the absolute errors.
  std::size_t within_tolerance;  ///< How many rows have all of theirs within it.
};

void measure_errors(const Tiles::Tile& tile, const float* outputs, std::size_t count,
                    float tolerance, Errors& to) {
  std::size_t within_tolerance = 0;
  for (std::size_t first = 0; first < tile.rows; first += line_floats) {
    // Whole lines, in loops that compilers turn into vectors.
    std::array<float, line_floats> errors{};
    std::array<int, line_floats> misses{};
    for (std::size_t at = first; at < count * tile.width; at += tile.width)
      for (std::size_t i = 0; i < line_floats; ++i) {
        const float distance = std::abs(outputs[at + i] - tile.targets[at + i]);
        errors[i] += distance;
        misses[i] += distance < tolerance ? 0 : 1;
      }
    std::ranges::copy(errors, to.sums + first);
    if (tolerance > 0)
      within_tolerance +=
          std::count(misses.begin(), misses.begin() + std::min(line_floats, tile.rows - first), 0);
  }
  to.within_tolerance = within_tolerance;
}

/// One network's tally, tile by tile.
struct RunningTally {
  std::span<ClassCount> counts;  ///< One for each class, at 0; none without softmax.
  std::span<float> cases;
  Tally sums{};

  /// `errors` must have been measured unless there are classes.
  void add(const Tiles::Tile& tile, const TileAnswers& answers, Errors& errors) {
    if (counts.empty()) sums.accuracy += static_cast<double>(errors.within_tolerance);
    for (std::size_t row = 0; !counts.empty() && row < tile.rows; ++row) {
      const auto actual = static_cast<int>(tile.targets[row]);
      const auto predicted = static_cast<int>(answers.classes[row]);
      ++counts[actual].actual;
      ++counts[predicted].predicted;
      counts[actual].right += actual == predicted ? 1 : 0;
      errors.sums[row] = static_cast<float>(actual != predicted);
    }
    double loss = sums.loss;
    double absolute_error = sums.absolute_error;
    for (std::size_t row = 0; row < tile.rows; ++row)
      loss += answers.losses[row], absolute_error += errors.sums[row];
    sums.loss = loss, sums.absolute_error = absolute_error;
    if (!cases.empty()) std::copy_n(errors.sums, tile.rows, &cases[tile.first_row]);
  }

  Tally finish(std::size_t rows) {
    if (!counts.empty()) add_class_measures(counts, sums);
    for (double* sum : {&sums.loss, &sums.accuracy, &sums.absolute_error})
      *sum /= static_cast<double>(rows);
    return sums;
  }
};

/// Cleared counts for this many networks.
std::span<ClassCount> class_counts(const Layout& layout, std::size_t networks) {
  const bool has_classes = layout.layers.back().activation == Activation::softmax;
  const auto counts = scratch<Tally, ClassCount>(has_classes ? networks * layout.outputs() : 0);
  std::ranges::fill(counts, ClassCount{});
  return counts;
}

}  // namespace

Tally tally(const Layout& layout, ConstGenes genes, const Tiles& tiles, float tolerance,
            std::span<float> cases, Workers workers) {
  RunningTally running{class_counts(layout, 1), cases};
  workers = helpers_for_pass(layout, tiles, workers);
  // Threads share the passes of a round; the sums stay in the order of the rows.
  struct Verdicts {
    TileAnswers answers;
    Errors errors;
  };
  const auto round = scratch<Tally, Verdicts>(workers.threads == 1 ? 1 : 64 * workers.threads);
  for (std::size_t first = 0; first < tiles.size(); first += round.size()) {
    const std::size_t count = std::min(round.size(), tiles.size() - first);
    workers.for_each(count, Tiles::tile_rows * layout.size(), [&](std::size_t i) {
      auto& [answers, errors] = round[i];
      answer(layout, genes, tiles[first + i], answers);
      if (running.counts.empty())
        measure_errors(tiles[first + i], answers.outputs, layout.outputs(), tolerance, errors);
    });
    for (std::size_t i = 0; i < count; ++i)
      running.add(tiles[first + i], round[i].answers, round[i].errors);
  }
  return running.finish(tiles.rows());
}

void low_rank_objectives(const LowRankChildren& children, TilesOfThread tiles, std::size_t rows,
                         Objective objective, float tolerance, std::span<double> losses,
                         std::span<float> cases, Workers workers) {
  const Layout& layout = children.layout();
  const std::span<ClassCount> counts = class_counts(layout, losses.size());
  const std::size_t classes = counts.size() / losses.size();
  const std::size_t each = cases.empty() ? 0 : rows;
  const auto running = scratch<Tally, RunningTally>(losses.size());
  for (std::size_t i = 0; i < losses.size(); ++i)
    running[i] = {counts.subspan(i * classes, classes), cases.subspan(i * each, each)};
  const auto add = [&](std::size_t child, const Tiles::Tile& tile, const TileAnswers& answers) {
    Errors errors;
    if (classes == 0) measure_errors(tile, answers.outputs, layout.outputs(), tolerance, errors);
    running[child].add(tile, answers, errors);
  };
  low_rank_answers(children, losses.size(), tiles, rows, add, workers);
  for (std::size_t i = 0; i < losses.size(); ++i)
    losses[i] = running[i].finish(rows).as_loss(objective);
}

std::optional<double> guessing_accuracy(const Dataset& data, const Rows& rows) {
  const bool classes = data.output == Activation::softmax;
  if ((!classes && data.tolerance == 0) || rows.targets.empty()) return std::nullopt;
  if (classes) {
    std::vector<std::size_t> counts(data.outputs);
    for (const float label : data.train.targets) ++counts[static_cast<std::size_t>(label)];
    const auto guess = static_cast<float>(std::ranges::max_element(counts) - counts.begin());
    return static_cast<double>(std::ranges::count(rows.targets, guess)) / data.count(rows);
  }
  std::map<std::vector<float>, std::size_t> counts;
  for (auto row = data.train.targets.begin(); row != data.train.targets.end(); row += data.outputs)
    ++counts[std::vector(row, row + data.outputs)];
  const std::vector<float>& guess =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  const auto is_near = [&](float a, float b) { return std::abs(a - b) < data.tolerance; };
  double right = 0;
  for (auto row = rows.targets.begin(); row != rows.targets.end(); row += data.outputs)
    right += std::equal(guess.begin(), guess.end(), row, is_near) ? 1 : 0;
  return right / data.count(rows);
}

double Tally::value(Objective objective) const {
  return std::array{loss, accuracy, balanced_accuracy, f1,
                    absolute_error}[static_cast<int>(objective)];
}

double Tally::as_loss(Objective objective) const {
  if (!std::isfinite(loss)) return std::numeric_limits<double>::quiet_NaN();
  const bool is_error = objective == Objective::loss || objective == Objective::absolute_error;
  return is_error ? value(objective) : 1 - value(objective);
}

const std::string& name_of(Objective objective) {
  static const std::array<std::string, 5> names{"loss", "accuracy", "balanced_accuracy", "f1",
                                                "absolute_error"};
  return names[static_cast<int>(objective)];
}

}  // namespace brood

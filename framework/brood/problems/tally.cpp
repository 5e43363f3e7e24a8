#include "brood/problems/tally.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "brood/network/forward.hpp"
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

/// What a network makes of each row of a tile.
struct Verdicts {
  TileAnswers answers;
  /// Without softmax: the absolute errors' sum, and how many rows have all within the tolerance.
  float errors[Tiles::tile_rows];
  std::size_t within_tolerance;
};

void measure_errors(const Tiles::Tile& tile, std::size_t outputs, float tolerance, Verdicts& to) {
  std::size_t within_tolerance = 0;
  for (std::size_t first = 0; first < tile.rows; first += line_floats) {
    // Whole lines, in loops that compilers turn into vectors.
    std::array<float, line_floats> errors{};
    std::array<int, line_floats> misses{};
    for (std::size_t at = first; at < outputs * tile.width; at += tile.width)
      for (std::size_t i = 0; i < line_floats; ++i) {
        const float distance = std::abs(to.answers.outputs[at + i] - tile.targets[at + i]);
        errors[i] += distance;
        misses[i] += distance < tolerance ? 0 : 1;
      }
    std::ranges::copy(errors, to.errors + first);
    if (tolerance > 0)
      within_tolerance +=
          std::count(misses.begin(), misses.begin() + std::min(line_floats, tile.rows - first), 0);
  }
  to.within_tolerance = within_tolerance;
}

void count_classes(const Tiles::Tile& tile, std::span<ClassCount> counts, Verdicts& verdicts) {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    const auto actual = static_cast<int>(tile.targets[row]);
    const auto predicted = static_cast<int>(verdicts.answers.classes[row]);
    ++counts[actual].actual;
    ++counts[predicted].predicted;
    counts[actual].right += actual == predicted ? 1 : 0;
    verdicts.errors[row] = static_cast<float>(actual != predicted);
  }
}

}  // namespace

Tally tally(const Layout& layout, ConstGenes genes, const Tiles& tiles, float tolerance,
            std::span<float> cases, Workers workers) {
  const bool classes = layout.layers.back().activation == Activation::softmax;
  const auto counts = scratch<Tally, ClassCount>(layout.outputs());
  std::ranges::fill(counts, ClassCount{});
  workers = helpers_for_pass(layout, tiles, workers);
  // Threads share the passes of a round; the sums stay in the order of the rows.
  const auto round = scratch<Tally, Verdicts>(workers.threads == 1 ? 1 : 64 * workers.threads);

  double loss = 0;
  double absolute_error = 0;
  std::size_t within_tolerance = 0;
  for (std::size_t first = 0; first < tiles.size(); first += round.size()) {
    const std::size_t count = std::min(round.size(), tiles.size() - first);
    workers.for_each(count, Tiles::tile_rows * layout.size(), [&](std::size_t i) {
      answer(layout, genes, tiles[first + i], round[i].answers);
      if (!classes) measure_errors(tiles[first + i], layout.outputs(), tolerance, round[i]);
    });
    for (std::size_t i = 0; i < count; ++i) {
      const Tiles::Tile tile = tiles[first + i];
      Verdicts& verdicts = round[i];
      if (classes)
        count_classes(tile, counts, verdicts);
      else
        within_tolerance += verdicts.within_tolerance;
      for (std::size_t row = 0; row < tile.rows; ++row)
        loss += verdicts.answers.losses[row], absolute_error += verdicts.errors[row];
      if (!cases.empty()) std::copy_n(verdicts.errors, tile.rows, &cases[tile.first_row]);
    }
  }
  Tally result{.loss = loss, .absolute_error = absolute_error};
  result.accuracy = static_cast<double>(within_tolerance);
  if (classes) add_class_measures(counts, result);
  for (double* sum : {&result.loss, &result.accuracy, &result.absolute_error})
    *sum /= static_cast<double>(tiles.rows());
  return result;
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

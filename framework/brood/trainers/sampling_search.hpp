#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "brood/core/vectors.hpp"
#include "brood/sdk/scratch.hpp"
#include "brood/sdk/trainer.hpp"

// What random search and the evolution strategies share.

namespace brood {

/// Rows of floats, each of which starts on a cache line. They start as zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * round_up_to_line(columns)) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  Genes operator[](std::size_t row) {
    return {&values_[row * round_up_to_line(columns_)], columns_};
  }
  ConstGenes operator[](std::size_t row) const {
    return {&values_[row * round_up_to_line(columns_)], columns_};
  }
  Genes all() { return values_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Floats values_;
};

/// A run of genes that one thread works on.
struct Slice {
  std::size_t begin;
  std::size_t size;

  std::size_t end() const { return begin + size; }
  template <class T>
  std::span<T> of(std::span<T> genes) const {
    return genes.subspan(begin, size);
  }
};

/// Covers `genes` genes with calls of work(slice), in parallel. `cost` is for one gene.
template <class Work>
void for_each_slice(const Evaluator& evaluator, std::size_t genes, std::size_t width,
                    std::size_t cost, const Work& work) {
  evaluator.for_each((genes + width - 1) / width, width * cost, [&](std::size_t index) {
    work(Slice{index * width, std::min(width, genes - index * width)});
  });
}

/// Fills each row with standard normal numbers from its own stream.
void draw_noise(const Session& session, Matrix& noise);
/// out = the sum of weights[i] * rows[i].
void combine_rows(const Evaluator& evaluator, const Matrix& rows, std::span<const float> weights,
                  Genes out);

/// The default batch of the GA's rivals: all rows, unless they are so many that more generations
/// pay.
inline std::size_t rival_batch(const Facts& facts) { return facts.rows > 2048 ? 256 : 0; }

/// A default step for each weight: `most`, or less if the whole step would be longer than `length`.
inline float step_within(float most, float length, const Facts& facts) {
  const auto weights = static_cast<float>(std::max<std::size_t>(facts.weights, 1));
  const double step = std::min(most, length / std::sqrt(weights));
  const double unit = std::pow(10, std::floor(std::log10(step)) - 1);
  return std::round(step / unit) * unit;  // two digits, for people to read
}

/// The base of a trainer that draws networks, scores them and forgets them.
struct SamplingSearch {
  static constexpr auto family = TrainerFamily::strategy;

  std::size_t population = 64;
  std::size_t batch = 0;

  void adapt(const Facts& facts) { batch = rival_batch(facts); }
  void declare(Parameters& parameters);
  ConstGenes model() const { return hands_in_champion ? champion : mean; }
  void archive(Archive& archive) { archive(mean, champion, champion_loss); }

 protected:
  /// Allocates, and draws a first network as the mean and the champion.
  void start(const Session& session);
  bool batches_change(const Facts& facts) const {
    return facts.noisy || (batch > 0 && batch < facts.rows);
  }

  /// Scores and ranks a generation on a fresh batch. place(i, genes) writes sample i; it is called
  /// in parallel, and must give the same genes when called again. Returns false if the budget ended
  /// inside the generation.
  template <class Place>
  bool score(Session& session, const Place& place) {
    const std::size_t affordable = begin_generation(session);
    const Evaluator& evaluator = session.evaluator;
    const auto score_group = [&](std::size_t begin, std::size_t end) {
      const std::size_t stride = round_up_to_line(mean.size());
      const Genes memory = scratch<SamplingSearch>((end - begin) * stride);
      std::array<LossRequest, largest_group> group;
      for (std::size_t i = 0; begin + i < end; ++i) {
        const Genes genes = memory.subspan(i * stride, mean.size());
        place(begin + i, genes);
        group[i].genes = genes;
      }
      evaluator.score(std::span(group).first(end - begin));
      for (std::size_t i = 0; begin + i < end; ++i) losses[begin + i] = group[i].loss;
    };
    evaluator.for_each_group(affordable, evaluator.loss_cost(), score_group);
    rank_losses(losses, ranking);
    if (hands_in_champion && better(losses[ranking[0]], champion_loss)) {
      place(ranking[0], champion);
      champion_loss = losses[ranking[0]];
    }
    return affordable == population;
  }

  Floats mean;
  std::vector<float> losses;
  std::vector<Index> ranking;
  /// Whether the model is the best sample so far, and not the mean.
  bool hands_in_champion = false;

 private:
  /// Returns how many samples the budget allows.
  std::size_t begin_generation(Session& session);

  Floats champion;
  float champion_loss = std::numeric_limits<float>::quiet_NaN();
};

}  // namespace brood

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "brood/core/matrix.hpp"
#include "brood/core/vectors.hpp"
#include "brood/sdk/optimizer.hpp"

// What random search and the evolution strategies share.

namespace brood {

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

void declare_batch(Parameters& parameters, std::size_t& batch);

/// The base of an optimizer that draws genomes, has them scored and forgets them.
///
/// On a plain vector its own coordinates have no bounds, and all are equally wide: a gene is its
/// coordinate times Bounds::share, reflected into the bounds.
class SamplingSearch {
 public:
  static constexpr auto family = TrainerFamily::strategy;

  std::size_t population = 64;
  std::size_t batch = 0;

  virtual ~SamplingSearch() = default;

  void adapt(const Facts& facts);
  void declare(Parameters& parameters);
  Candidates ask(Session& session);
  void write(const Session& session, std::size_t sample, Genes genes) const;
  void tell(Session& session, const Scores& scores);
  bool asks_again() const { return phase_ == Phase::samples; }
  ConstGenes model();
  void archive(Archive& archive) { archive(mean, champion_, champion_loss_); }

 protected:
  /// Allocates, and draws a first genome as the mean and the champion.
  void start(const Session& session);
  /// Draws a fresh genome, in the search's own coordinates.
  void initialise(const Session& session, Genes point, std::size_t index = 0) const;
  bool batches_change(const Facts& facts) const {
    return facts.noisy || (batch > 0 && batch < facts.rows);
  }

  /// Once a generation, before its samples are placed. It may change `population`.
  virtual void draw(Session& /*session*/) {}
  /// Writes a sample. Runs in parallel, and must give the same point when called again.
  virtual void place(const Session& session, std::size_t sample, Genes point) const = 0;
  /// The samples, if they are low-rank children.
  virtual const LowRankChildren* low_rank_samples() const { return nullptr; }
  /// Learns from `losses` and `ranking`. Not called if the budget ended inside the generation.
  virtual void update(Session& /*session*/) {}

  Floats mean;
  std::span<const double> losses;
  std::vector<Index> ranking;
  /// Whether the model is the best sample so far, and not the mean.
  bool hands_in_champion = false;

 private:
  /// When batches change, the champion is scored again first, so that it keeps no lucky score.
  enum class Phase { between_generations, champion, samples };

  void to_genes(Genes point) const;

  Phase phase_ = Phase::between_generations;
  const Bounds* bounds_ = nullptr;
  Floats champion_, model_;
  double champion_loss_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace brood

// CMA-ES with a full covariance (Hansen and Ostermeier, 2001), whose root is a triangular factor
// (Krause, Arbonès and Igel, 2016). That needs no eigenvectors, only weighted sums of rows, which
// have the same bits on every machine.

#include <fmt/format.h>

#include "brood/plugin.hpp"
#include "brood/trainers/strategies/cma.hpp"

namespace {

using namespace brood;

void make_identity(Matrix& matrix) {
  std::ranges::fill(matrix.all(), 0);
  for (std::size_t k = 0; k < matrix.rows(); ++k) matrix[k][k] = 1;
}

/// C = A K A^T. Lessons gather in K, which stays near the identity, and are folded into A every few
/// generations, since that takes cubic time. Samples are drawn with A alone.
class FullCovariance final : public Covariance {
 public:
  explicit FullCovariance(std::size_t genes)
      : genes_(genes), columns_(genes, genes), pending_(genes, genes) {}

  void reset(const CmaRates& rates) override {
    // In this many generations the negative weights cannot take more than half of any variance.
    const float gap = 0.5F / (static_cast<float>(genes_) * (rates.rank_one + rates.rank_mu));
    generations_per_fold_ = static_cast<std::size_t>(std::max(gap, 1.0F));
    steps_.resize(rates.weights.size(), genes_);
    make_identity(columns_);
    make_identity(pending_);
    variances_.assign(genes_, 1);
    lessons_ = 0;
  }

  void shape(const Evaluator& evaluator, const Matrix& noise) override {
    for_each_band(evaluator, noise.rows(), [&](Slice band) {
      for (std::size_t sample = 0; sample < noise.rows(); ++sample)
        multiply(band, noise[sample], 0, steps_[sample]);
    });
  }

  void place(Genes genes, ConstGenes mean, float sigma, const Matrix&,
             std::size_t sample) const override {
    weighted_sum(genes, {{1, mean}, {sigma, steps_[sample]}});
  }

  void move(const Evaluator& evaluator, Genes mean, float sigma, ConstGenes shift) override {
    const Genes step = steps_[0];
    for_each_band(evaluator, 1, [&](Slice band) { multiply(band, shift, 0, step); });
    weighted_sum(mean, {{1, mean}, {sigma, step}});
  }

  void learn(const Evaluator& evaluator, const Lesson& lesson) override {
    const std::size_t samples = lesson.weights.size();
    evaluator.for_each(genes_, genes_ * samples, [&](std::size_t k) {
      const Slice part = from_line_of(k);
      const std::span<Term> terms = scratch<FullCovariance, Term>(samples + 2);
      terms[0] = {lesson.keep, part.of(pending_[k])};
      terms[1] = {lesson.path_weight * lesson.path[k], part.of(lesson.path)};
      for (std::size_t i = 0; i < samples; ++i)
        terms[i + 2] = {lesson.weights[i] * lesson.noise[i][k], part.of(lesson.noise[i])};
      weighted_sum(part.of(pending_[k]), terms);
    });
    if (++lessons_ == generations_per_fold_) fold(evaluator, lesson.path);
  }

  void limit(float sigma, ConstGenes largest) override {
    if (lessons_ == 0 && !largest.empty()) {  // A has just changed
      std::ranges::fill(variances_, 0);
      for (std::size_t k = 0; k < genes_; ++k)
        add_squares(Genes(variances_).subspan(k), 1, columns_[k].subspan(k));
    }
    for (std::size_t i = 0; i < largest.size(); ++i) {
      const float deviation = sigma * std::sqrt(variances_[i]);
      if (deviation <= largest[i]) continue;
      const float factor = largest[i] / deviation;
      for (std::size_t k = 0; k <= i; ++k) columns_[k][i] *= factor;
      variances_[i] *= factor * factor;
    }
  }

  /// A's diagonal holds each gene's deviation, given the genes before it.
  bool is_lost_in_rounding(float sigma, ConstGenes mean) const override {
    constexpr float rounding = 3.6e-8F;  // about half a float's spacing, as a share of its size
    for (std::size_t k = 0; k < genes_; ++k)
      if (sigma * columns_[k][k] < rounding * std::abs(mean[k])) return true;
    return false;
  }

  void archive(Archive& archive) override {
    archive(lessons_, variances_);
    archive.floats(columns_.all());
    archive.floats(pending_.all());
  }

 private:
  /// Row k from the diagonal on, widened to start on a cache line.
  Slice from_line_of(std::size_t k) const {
    const std::size_t begin = k - k % line_floats;
    return {begin, genes_ - begin};
  }

  /// A band of A's rows stays in cache while `vectors` vectors are multiplied by it.
  template <class Work>
  void for_each_band(const Evaluator& evaluator, std::size_t vectors, const Work& work) const {
    for_each_slice(evaluator, genes_, 64, vectors * genes_, work);
  }

  /// One band of out = A z, for a z that is 0 before `first`. `out` may be column `first` of A.
  void multiply(Slice band, ConstGenes z, std::size_t first, Genes out) const {
    const std::span<Term> terms = scratch<FullCovariance, Term>(band.end() - first);
    for (std::size_t k = first; k < band.end(); ++k)
      terms[k - first] = {z[k], band.of(columns_[k])};
    weighted_sum(band.of(out), terms);
  }

  /// With K = L L^T: A becomes A L, the path becomes L^-1 path, and K the identity.
  void fold(const Evaluator& evaluator, Genes path) {
    for (std::size_t k = 0; k < genes_; ++k) {
      const ConstGenes column = factor_column(k);
      path[k] /= column[k];
      const Genes rest = path.subspan(k + 1);
      weighted_sum(rest, {{1, rest}, {-path[k], column.subspan(k + 1)}});
    }
    for_each_band(evaluator, genes_ / 3, [&](Slice band) {
      for (std::size_t k = 0; k < band.end(); ++k) multiply(band, pending_[k], k, columns_[k]);
    });
    make_identity(pending_);
    lessons_ = 0;
  }

  /// Cholesky's step: turns row k of K into column k of L, given the earlier ones.
  ConstGenes factor_column(std::size_t k) {
    const Slice part = from_line_of(k);
    const Genes row = part.of(pending_[k]);
    const std::span<Term> terms = scratch<FullCovariance, Term>(k + 1);
    terms[0] = {1, row};
    for (std::size_t j = 0; j < k; ++j) terms[j + 1] = {-pending_[j][k], part.of(pending_[j])};
    weighted_sum(row, terms);
    float& pivot = pending_[k][k];
    pivot = std::max(pivot, 1e-6F);  // positive but for rounding
    weighted_sum(row, {{1 / std::sqrt(pivot), row}});
    return pending_[k];
  }

  std::size_t genes_;
  std::size_t generations_per_fold_ = 1;
  std::size_t lessons_ = 0;
  Matrix columns_;  ///< Row k is column k of A, and is 0 before the diagonal.
  Matrix pending_;  ///< K. What lies before the diagonal means nothing.
  Matrix steps_;
  Floats variances_;  ///< The diagonal of A A^T, kept only for limit().
};

struct CmaEs : Cma {
  static constexpr int revision = Cma::revision + 1;

  static void prepare(const Facts& facts) {
    constexpr std::size_t most_weights = 4096;
    if (facts.weights <= most_weights) return;
    throw Unsuited(fmt::format(
        "cma_es keeps a covariance for every pair of weights, so it takes at most {}, and there "
        "are {}; use sep_cma_es or a smaller network",
        most_weights, facts.weights));
  }

  TrainerProfile profile(const Facts& facts) const {
    return {.batch = batch,
            .floats = 2 * static_cast<double>(largest_population(facts) + facts.weights + 6) *
                      static_cast<double>(round_up_to_line(facts.weights))};
  }

  void start(Session& session) {
    const std::size_t genes = session.evaluator.facts().weights;
    Cma::start(session, std::make_unique<FullCovariance>(genes), 1);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<CmaEs>("cma_es", "CMA-ES with a full covariance, for up to 4096 weights");
}

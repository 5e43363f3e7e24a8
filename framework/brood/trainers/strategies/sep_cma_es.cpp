// Separable CMA-ES: the covariance is diagonal, so it takes linear time and learns (n + 2) / 3
// times as fast. Ros and Hansen, 2008.

#include "brood/plugin.hpp"
#include "brood/trainers/strategies/cma.hpp"

namespace {

using namespace brood;

class DiagonalCovariance final : public Covariance {
 public:
  explicit DiagonalCovariance(std::size_t genes) : scales_(genes) {}

  void reset(const CmaRates&) override { std::ranges::fill(scales_, 1); }

  void place(Genes genes, ConstGenes mean, float sigma, const Matrix& noise,
             std::size_t sample) const override {
    add_scaled_noise(genes, mean, sigma, scales_, noise[sample]);
  }
  void move(const Evaluator&, Genes mean, float sigma, ConstGenes shift) override {
    add_scaled_noise(mean, mean, sigma, scales_, shift);
  }

  void learn(const Evaluator& evaluator, const Lesson& lesson) override {
    for_each_slice(evaluator, scales_.size(), 1024, 8 * lesson.weights.size(), [&](Slice slice) {
      const Genes path = slice.of(lesson.path);
      const Genes scales = slice.of(Genes(scales_));
      const Genes factors = scratch<DiagonalCovariance>(slice.size);
      std::ranges::fill(factors, 0);
      add_squares(factors, lesson.path_weight, path);
      for (std::size_t sample = 0; sample < lesson.weights.size(); ++sample)
        add_squares(factors, lesson.weights[sample], slice.of(lesson.noise[sample]));
      const float keep = lesson.keep;
      for (std::size_t i = 0; i < slice.size; ++i) {
        const float root = std::sqrt(std::abs(keep + factors[i]));  // rounding may cross 0
        scales[i] *= root;
        path[i] /= root;
      }
    });
  }

  void limit(float sigma, ConstGenes largest) override {
    for (std::size_t i = 0; i < largest.size(); ++i)
      scales_[i] = std::min(scales_[i], largest[i] / sigma);
  }

  void archive(Archive& archive) override { archive(scales_); }

 private:
  Floats scales_;  ///< The diagonal of A.
};

struct SeparableCmaEs : Cma {
  TrainerProfile profile(const Facts& facts) const {
    return {.batch = batch,
            .floats = static_cast<double>(largest_population(facts) + 12) *
                      static_cast<double>(round_up_to_line(facts.weights))};
  }

  void start(Session& session) {
    const std::size_t genes = session.evaluator.facts().weights;
    Cma::start(session, std::make_unique<DiagonalCovariance>(genes),
               static_cast<double>(genes + 2) / 3);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<SeparableCmaEs>("sep_cma_es", "CMA-ES with one variance for each weight");
}

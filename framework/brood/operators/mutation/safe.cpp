// Safe mutation by summed output gradients, SM-G-SUM. Lehman, Chen, Clune and Stanley, 2018
// (arXiv:1712.06563).
//
// Gene j gains clamp(sigma * e_j / s_j, -limit, limit), with e standard normal and
// s_j = sqrt(sum over outputs k of (sum over rows of dy_k / dgene_j)^2). As in the authors' code, a
// sensitivity of 0 becomes 1, and no other is below 0.01.

#include "brood/plugin.hpp"

namespace {

using namespace brood;

struct Safe {
  float sigma = 0.1F;
  float limit = 0.2F;
  std::size_t rows = 100;

  void adapt(const Facts& facts) {
    limit = two_digits(2 * defaults_for(facts).gene_noise);
    rows = std::clamp<std::size_t>(facts.batch / (3 * facts.outputs), 1, 100);  // costs one call
  }
  void declare(Parameters& parameters) {
    parameters.add("sigma", sigma, {0, 1e30},
                   "the standard deviation of a change at a sensitivity of 1");
    parameters.add("limit", limit, {0, 1e30}, "the largest change, either way");
    parameters.add("rows", rows, {1, 1e6, true},
                   "the most rows of the batch over which gradients are summed");
  }
  void prepare(const Facts& facts) const { require_rows("mutation safe", facts); }
  Needs needs(const Facts& facts) const {
    return {.extra_calls = 3.0 * facts.outputs * std::min(rows, facts.batch) / facts.batch};
  }

  void mutate(const Parents& parents, Genes child, Random& random) const {
    const Evaluator& evaluator = parents.generation.evaluator;
    const auto memory = scratch<Safe>(2 * child.size());
    const Genes squares = memory.first(child.size());
    const Genes gradient = memory.last(child.size());
    std::ranges::fill(squares, 0.0F);
    for (std::size_t output = 0; output < evaluator.layout().outputs(); ++output) {
      evaluator.output_gradient(child, output, std::min(rows, evaluator.batch_size()), gradient);
      for (std::size_t j = 0; j < child.size(); ++j) squares[j] += gradient[j] * gradient[j];
    }

    const Genes noise = gradient;  // its memory is free now
    random.fill_normal(noise, sigma);
    for (float& square : squares) square = square > 0 ? std::max(square, 0.01F * 0.01F) : 1;
    for (std::size_t j = 0; j < child.size(); ++j) noise[j] /= std::sqrt(squares[j]);
    for (std::size_t j = 0; j < child.size(); ++j) child[j] += std::clamp(noise[j], -limit, limit);
  }
};

}  // namespace

BROOD_PLUGIN(registry) {
  registry.add<Safe>("safe",
                     "adds normal noise, less of it where the outputs are sensitive (SM-G-SUM; "
                     "costs evaluations)");
}

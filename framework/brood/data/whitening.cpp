#include "brood/data/whitening.hpp"

#include <algorithm>
#include <cmath>

#include "brood/core/matrix.hpp"
#include "brood/core/multiply.hpp"
#include "brood/core/random.hpp"
#include "brood/core/vectors.hpp"

namespace brood {
namespace {

/// out = left right, or left^T right.
void multiply(Matrix& out, const Matrix& left, bool transposed, const Matrix& right) {
  out.resize(transposed ? left.columns() : left.rows(), right.columns());
  compute({.rows = out.rows(),
           .depth = right.rows(),
           .columns = right.stride(),
           .a = left[0].data(),
           .a_row = transposed ? 1 : left.stride(),
           .a_step = transposed ? left.stride() : 1,
           .b = right[0].data(),
           .b_step = right.stride(),
           .c = out[0].data(),
           .c_row = out.stride()});
}

Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.columns(), matrix.rows());
  for (std::size_t i = 0; i < matrix.rows(); ++i)
    for (std::size_t j = 0; j < matrix.columns(); ++j) result[j][i] = matrix[i][j];
  return result;
}

/// Modified Gram-Schmidt. A row that adds nothing but rounding errors becomes 0.
void orthonormalise(Matrix& rows) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const float before = dot(rows[i], rows[i]);
    for (std::size_t j = 0; j < i; ++j)
      weighted_sum(rows[i], {{1, rows[i]}, {-dot(rows[i], rows[j]), rows[j]}});
    const float left = dot(rows[i], rows[i]);
    weighted_sum(rows[i], {{left > 1e-8F * before ? 1 / std::sqrt(left) : 0, rows[i]}});
  }
}

/// Half of up to 4,096 evenly spread rows: the even ones of them, or the odd ones.
Matrix sample_of(std::span<const float> rows, std::size_t inputs, std::size_t parity) {
  const std::size_t count = rows.size() / inputs;
  Matrix sample(std::min<std::size_t>(count / 2, 2048), inputs);
  for (std::size_t i = 0; i < sample.rows(); ++i)
    std::ranges::copy(rows.subspan((2 * i + parity) * count / (2 * sample.rows()) * inputs, inputs),
                      sample[i].begin());
  return sample;
}

/// By subspace iteration.
Matrix principal_axes(const Matrix& sample, std::size_t count) {
  Matrix axes(count, sample.columns());
  Matrix components;
  for (std::size_t k = 0; k < count; ++k) Random(0, Purpose::data, k).fill_normal(axes[k]);
  orthonormalise(axes);
  for (int round = 0; round < 4; ++round) {
    multiply(components, sample, false, transposed(axes));
    multiply(axes, components, true, sample);
    orthonormalise(axes);
  }
  return axes;
}

}  // namespace

void Whitening::apply(std::span<float* const> rows) const {
  if (axes.empty()) return;
  const std::size_t inputs = axes.front().size();
  Matrix forth(inputs, axes.size());
  Matrix back(axes.size(), inputs);
  for (std::size_t k = 0; k < axes.size(); ++k)
    for (std::size_t i = 0; i < inputs; ++i)
      forth[i][k] = (factors[k] - rest) * axes[k][i], back[k][i] = axes[k][i];

  std::vector<float*> present;
  std::ranges::remove_copy(rows, std::back_inserter(present), nullptr);
  Matrix block, components, changes;
  for (std::span<float*> some(present); !some.empty(); some = some.subspan(block.rows())) {
    block.resize(std::min<std::size_t>(96, some.size()), inputs);
    for (std::size_t i = 0; i < block.rows(); ++i) std::copy_n(some[i], inputs, block[i].begin());
    multiply(components, block, false, forth);
    multiply(changes, components, false, back);
    for (std::size_t i = 0; i < block.rows(); ++i)
      weighted_sum({some[i], inputs}, {{rest, block[i]}, {1, changes[i]}});
  }
}

/// The map is symmetric, so w . map(x) = map(w) . x.
void Whitening::fold_into(const Layer& layer, Genes genome) const {
  std::vector<float*> neurons(layer.neurons);
  for (std::size_t j = 0; j < layer.neurons; ++j) neurons[j] = layer.neuron(genome, j).data();
  apply(neurons);
}

Whitening Whitening::inverse() const {
  Whitening result{axes, factors, 1 / rest};
  for (float& factor : result.factors) factor = 1 / factor;
  return result;
}

Whitening fit_whitening(std::span<const float> rows, std::size_t inputs) {
  constexpr std::size_t most_axes = 96;
  if (rows.size() < 2 * inputs) return {};
  const Matrix axes = principal_axes(sample_of(rows, inputs, 0), std::min(inputs, most_axes));

  // Variances come from other rows than the axes did, so that chance does not count as structure.
  const Matrix sample = sample_of(rows, inputs, 1);
  Matrix components;
  multiply(components, sample, false, transposed(axes));
  const Matrix by_axis = transposed(components);
  const auto count = static_cast<float>(sample.rows());
  float total = 0;
  for (std::size_t i = 0; i < sample.rows(); ++i) total += dot(sample[i], sample[i]) / count;
  if (!std::isnormal(total)) return {};

  Whitening whitening;
  std::vector<float> variances;
  float outside = total;
  for (std::size_t k = 0; k < axes.rows(); ++k) {
    if (dot(axes[k], axes[k]) == 0) continue;
    whitening.axes.emplace_back(axes[k].begin(), axes[k].end());
    outside -= variances.emplace_back(dot(by_axis[k], by_axis[k]) / count);
  }
  const float mean = total / static_cast<float>(inputs);
  if (variances.empty() || std::ranges::max(variances) < 2 * mean) return {};

  const auto factor = [&](float variance) { return power(std::max(variance, mean / 100), -0.2F); };
  // The directions outside the axes are many and weak, and mostly noise.
  const float last = std::max(std::ranges::min(variances), mean / 100);
  const auto others = static_cast<float>(std::max<std::size_t>(1, inputs - variances.size()));
  const float rest = factor(last) * power(std::clamp(outside / others / last, 0.25F, 1.0F), 1.5F);
  float whitened = rest * rest * std::max(outside, 0.0F);
  for (const float variance : variances) whitened += factor(variance) * factor(variance) * variance;
  const float scale = std::sqrt(total / whitened);
  whitening.rest = scale * rest;
  for (const float variance : variances) whitening.factors.push_back(scale * factor(variance));
  return whitening;
}

}  // namespace brood

// The update rules, on packed weights.
#if defined(BROOD_NETWORK_UPDATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BROOD_NETWORK_UPDATE_INL
#undef BROOD_NETWORK_UPDATE_INL
#else
#define BROOD_NETWORK_UPDATE_INL
#endif

#include "brood/core/simd-inl.hpp"
#include "brood/network/backprop.hpp"

HWY_BEFORE_NAMESPACE();
namespace brood::HWY_NAMESPACE {

/// One step. With g = scale * gradient + l2 * w:
///   SGD (Rumelhart, Hinton and Williams, 1986): step = momentum * step - rate * g; w += step.
///   Adam (Kingma and Ba, 2015), with both bias corrections folded into the rate and epsilon.
class Update {
 public:
  HWY_INLINE Update(Backprop& net, float scale)
      : net_(net), scale_(scale), rate_(net.settings.learning_rate) {
    if (net.settings.rule != DescentSettings::Rule::adam) return;
    net.beta1_power *= net.settings.momentum;
    net.beta2_power *= net.settings.beta2;
    const double correction = std::sqrt(1 - net.beta2_power);
    rate_ = static_cast<float>(rate_ * correction / (1 - net.beta1_power));
    epsilon_ = static_cast<float>(net.settings.epsilon * correction);
  }

  /// Updates `rows` rows of a panel's weights from row `first` on; gradient(row, column) counts
  /// its rows from there.
  template <class Gradient>
  HWY_INLINE void apply(const Backprop::Stage& stage, Backprop::Panel panel, std::size_t first,
                        std::size_t rows, const Gradient& gradient) const {
    const DescentSettings& settings = net_.settings;
    const std::size_t width = panel.width;
    float* w = net_.weights.data() + panel.weights + first * width;
    float* m = net_.first_moment.data() + panel.weights + first * width;
    const Vec scale = splat(scale_), rate = splat(-rate_), keep = splat(settings.momentum);
    const Vec l2 = splat(first < stage.layer.inputs ? settings.l2 : 0);
    const auto each = [&](const auto& rule) HWY_ATTR {
      for (std::size_t row = 0, at = 0; row < rows; ++row)
        for (std::size_t column = 0; column < width; column += lanes, at += lanes) {
          const Vec weight = load(w + at);
          store(rule(weight, fma(l2, weight, scale * gradient(row, column)), at), w + at);
        }
    };

    if (settings.rule == DescentSettings::Rule::sgd) {
      return each([&](Vec weight, Vec g, std::size_t at) HWY_ATTR {
        const Vec step = fma(keep, load(m + at), rate * g);
        store(step, m + at);
        return weight + step;
      });
    }
    float* v = net_.second_moment.data() + panel.weights + first * width;
    const Vec take = splat(1 - settings.momentum), epsilon = splat(epsilon_);
    const Vec keep_square = splat(settings.beta2), take_square = splat(1 - settings.beta2);
    each([&](Vec weight, Vec g, std::size_t at) HWY_ATTR {
      const Vec mean = fma(keep, load(m + at), take * g);
      const Vec square = fma(keep_square, load(v + at), take_square * g * g);
      store(mean, m + at);
      store(square, v + at);
      return fma(rate, mean / (hn::Sqrt(square) + epsilon), weight);
    });
  }

  /// The same for a gradient that lies in memory as the weights do.
  HWY_INLINE void apply_stored(const Backprop::Stage& stage, Backprop::Panel panel,
                               std::size_t first, std::size_t rows, const float* gradient) const {
    apply(stage, panel, first, rows,
          [gradient, width = panel.width](std::size_t row, std::size_t column)
              HWY_ATTR { return load(gradient + row * width + column); });
  }

 private:
  Backprop& net_;
  float scale_;
  float rate_;
  float epsilon_ = 0;
};

}  // namespace brood::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

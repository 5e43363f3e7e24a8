#include "brood/sdk/defaults.hpp"

#include "brood/core/rounding.hpp"

namespace brood {
namespace {

Regime regime_of(const Facts& facts) {
  if (facts.rows > 0) return facts.has_validation ? Regime::generalising : Regime::exact_fit;
  return facts.noisy ? Regime::episodic : Regime::function;
}

}  // namespace

Defaults defaults_for(const Facts& facts) {
  Defaults defaults{.regime = regime_of(facts), .restarts = facts.rows == 0};
  if (defaults.regime == Regime::generalising && facts.rows > 384) defaults.batch = 192;
  if (defaults.regime == Regime::episodic) defaults.batch = 2;
  if (facts.is_vector()) defaults.scale = facts.bounds.width() / 2;
  if (facts.warm_start) defaults.scale /= 10;
  return defaults;
}

float two_digits(double value) { return value > 0 ? static_cast<float>(to_digits(value, 2)) : 0; }

}  // namespace brood

#include "brood/statistics/distributions.hpp"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace brood::statistics {

double student_tails(double t, double freedom) {
  return boost::math::ibeta(freedom / 2, 0.5, freedom / (freedom + t * t));
}

double student_critical(double freedom) {
  return std::sqrt(freedom / beta_quantile(freedom / 2, 0.5, 0.05) - freedom);
}

double chi_squared_tail(double statistic, double freedom) {
  return boost::math::gamma_q(freedom / 2, statistic / 2);
}

double beta_quantile(double a, double b, double share) {
  return boost::math::ibeta_inv(a, b, share);
}

double fair_coin_tail(double heads, double tosses) {
  return heads >= tosses ? 1 : boost::math::ibeta(tosses - heads, heads + 1, 0.5);
}

}  // namespace brood::statistics

#pragma once

namespace brood::statistics {

/// The chance that Student's t is further from 0 than `t`, on either side.
double student_tails(double t, double freedom);
/// The t that has 2.5% beyond it.
double student_critical(double freedom);
double chi_squared_tail(double statistic, double freedom);
double beta_quantile(double a, double b, double share);
/// The chance of at most `heads` in `tosses` of a fair coin.
double fair_coin_tail(double heads, double tosses);

}  // namespace brood::statistics

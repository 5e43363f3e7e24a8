// The rivals beside public implementations, whose efforts bench/peers/check_rivals.py measured.

#include <fmt/format.h>

#include <array>

#include "brood/system/files.hpp"
#include "support/catch.hpp"
#include "trainers/course.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// Seen in the basis of the discrete cosine transform, which mixes all 10 coordinates.
double rotated_ellipsoid(ConstGenes x) {
  static const auto cosines = [] {
    std::array<std::array<float, 10>, 10> rows{};
    for (int k = 0; k < 10; ++k)
      for (int i = 0; i < 10; ++i)
        rows[k][i] = std::sqrt(0.2) * std::cos(std::numbers::pi / 10 * (i + 0.5) * (k + 0.5));
    return rows;
  }();
  std::array<float, 10> turned{};
  for (int k = 0; k < 10; ++k) turned[k] = dot(cosines[k], x);
  return ellipsoid(turned);
}

struct Goal {
  Function function;
  std::size_t genes;
  double target;
};

struct Comparison {
  std::string name;  ///< In the fixture.
  Goal goal;
  std::string trainer;
  std::string control;  ///< A setting that spoils the trainer.
  int quick_seeds = 8;
};

std::vector<Comparison> comparisons() {
  const Goal steep{[](ConstGenes x) { return ellipsoid(x); }, 10, 1e-8};
  const Goal mild{[](ConstGenes x) { return ellipsoid(x, 2); }, 10, 0.1};
  const std::string cma = "cma_es:sigma=0.5", plain = ",decay=0,restarts=false";
  const std::string de =
      "differential_evolution:population=40,crossover_rate=0.7,restarts=false,base=";
  return {
      {"cma_es on sphere", {sphere, 10, 1e-8}, cma, "population=16"},
      {"cma_es on rotated ellipsoid", {rotated_ellipsoid, 10, 1e-8}, cma, "population=32", 4},
      {"cma_es on rastrigin", {rastrigin, 4, 0.1}, cma, "growth=1", 16},
      {"sep_cma_es on ellipsoid", steep, "sep_" + cma, "population=20"},
      {"open_es on mild ellipsoid", mild, "open_es:sigma=0.02,learning_rate=0.02" + plain,
       "population=32"},
      {"pgpe on mild ellipsoid", mild, "pgpe:sigma=0.2,learning_rate=0.02" + plain, "sigma_rate=0"},
      {"snes on ellipsoid", steep, "snes:sigma=0.5", "sigma_rate=0.25"},
      {"rand1bin on mild ellipsoid", mild, de + "rand", "dither=0"},
      {"best1bin on mild ellipsoid", mild, de + "best", "dither=1"},
      {"currenttobest1bin on mild ellipsoid", mild, de + "current_to_best", "dither=1"},
  };
}

/// Brood's geometric mean effort over the public implementation's.
struct Ratio {
  double log;
  double error;  ///< The standard error of `log`.
  double public_effort;

  /// Whether it is within 5% of 1, but for three standard errors.
  bool agrees() const { return std::abs(log) < 0.05 + 3 * error; }
  std::string text() const {
    return fmt::format("{:.2f} ({:.2f} to {:.2f})", std::exp(log), std::exp(log - 1.96 * error),
                       std::exp(log + 1.96 * error));
  }
};

/// A run is cut off at 3.5 of the public implementation's standard deviations, or at thrice its
/// mean if that is more.
Ratio measure(const Comparison& comparison, const std::string& trainer, int seeds) {
  const Json known =
      Json::parse(read_file(BROOD_SOURCE_DIR "/tests/fixtures/public-optimizers.json"))
          .at(comparison.name);
  const double mean = known["mean_log"], deviation = known["deviation_log"];
  const double most = std::exp(mean + std::max(3.5 * deviation, std::log(3)));
  const auto& [function, genes, target] = comparison.goal;
  double sum = 0, squares = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    const double log = std::log(Course(trainer, genes, function, seed).reach(target, most)) - mean;
    sum += log;
    squares += log * log;
  }
  const double variance = (squares - sum * sum / seeds) / (seeds - 1);
  return {sum / seeds,
          std::sqrt(variance / seeds + deviation * deviation / known["seeds"].get<double>()),
          std::exp(mean)};
}

}  // namespace

TEST_CASE("each rival needs as many evaluations as a public implementation, unless it is spoiled") {
  for (const Comparison& each : comparisons()) {
    const Ratio ratio = measure(each, each.trainer, each.quick_seeds);
    const Ratio control = measure(each, each.trainer + "," + each.control, each.quick_seeds);
    CAPTURE(each.name, ratio.text(), control.text());
    CHECK(ratio.agrees());
    CHECK_FALSE(control.agrees());
  }
}

TEST_CASE("the table of public implementations in docs/rivals.md", "[.table]") {
  for (const Comparison& each : comparisons()) {
    const Ratio ratio = measure(each, each.trainer, 200);
    const Ratio control = measure(each, each.trainer + "," + each.control, 30);
    fmt::print("| {} | {:.0f} | {} | `{}`: {} |\n", each.name, ratio.public_effort, ratio.text(),
               each.control, control.text());
    CHECK(ratio.agrees());
    CHECK_FALSE(control.agrees());
  }
}

TEST_CASE("separable CMA-ES is quick only along the axes") {
  CHECK(Course("sep_cma_es:sigma=0.5", 10, rotated_ellipsoid).reach(1e-8, 1e4) == 1e4);
}

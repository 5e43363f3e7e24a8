// What every trainer without gradients must ignore or respect: the loss's scale, ties and bounds.

#include <set>

#include "brood/sdk/defaults.hpp"
#include "support/catch.hpp"
#include "trainers/course.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

const std::vector<std::string> strategies{"cma_es", "sep_cma_es", "snes",
                                          "pgpe",   "open_es",    "differential_evolution"};

std::vector<std::string> optimizers() {
  std::vector<std::string> names;
  for (const Registry::Entry& entry : registry().entries())
    if (entry.kind == Kind::trainer && entry.traits.family != TrainerFamily::gradient)
      names.push_back(entry.name);
  return names;
}

/// Every gene of every sample, in order.
std::vector<float> samples_of(const std::string& trainer, const Facts& facts, int generations,
                              const Function& function) {
  std::vector<float> genes;
  const auto record = [&](ConstGenes x) {
    genes.insert(genes.end(), x.begin(), x.end());
    return function(x);
  };
  Course(trainer, 3, record, 1, facts).step(generations);
  return genes;
}

/// Whole multiples of 2^-20 up to 32, so that the transformations below are exact. Above that is a
/// plateau.
double terraces(ConstGenes x) {
  return std::min(std::round(rastrigin(x) * 0x1p20) * 0x1p-20, 32.0);
}

}  // namespace

TEST_CASE("an increasing transformation of the loss changes no bit of any optimizer's run") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<Function> transformed{
      [](ConstGenes x) { return terraces(x) + 1e9; },
      [](ConstGenes x) { return terraces(x) == 32 ? infinity : -1e300 / (1 + terraces(x)); }};
  for (const std::string& trainer : optimizers())
    for (const bool noisy : {false, true}) {
      CAPTURE(trainer, noisy);
      const Facts facts{.noisy = noisy, .bounds = {3, -1, 1}};
      const std::string small = trainer + ":population=8";
      const std::vector<float> expected = samples_of(small, facts, 200, terraces);
      for (const Function& function : transformed)
        CHECK((samples_of(small, facts, 200, function) == expected));
      const auto reversed = [](ConstGenes x) { return -terraces(x); };
      if (trainer != "random_search") CHECK((samples_of(small, facts, 200, reversed) != expected));
    }
}

TEST_CASE("every rival takes its batch and its restarts from the table of defaults") {
  for (const Facts& facts : {Facts{.rows = 100}, Facts{.rows = 1000, .has_validation = true},
                             Facts{.episodes = 16, .noisy = true}, Facts{}})
    for (const std::string& name : optimizers()) {
      Facts sized = facts;
      sized.weights = 500;
      const Defaults defaults = defaults_for(sized);
      Spec settings;
      const auto trainer = registry().make<Trainer>({name}, sized, &settings);
      CAPTURE(name, facts.rows, facts.noisy);
      CHECK(trainer->profile(sized).batch == defaults.batch);
      if (const Value* restarts = settings.find("restarts"))
        CHECK(std::get<bool>(*restarts) == defaults.restarts);
      else if (name != "random_search")
        CHECK((to_text(*settings.find("patience")) != "never") == defaults.restarts);
    }
}

TEST_CASE("every strategy restarts out of a local optimum, on noisy episodes too") {
  // The better well is too far to be seen from the other.
  const auto two_wells = [](ConstGenes x) {
    return sphere(x.subspan(1)) + (x[0] > 0.6 ? std::pow(x[0] - 0.8, 2) : 1 + x[0] * x[0]);
  };
  for (const std::string& name : strategies)
    for (const bool noisy : {false, true}) {
      CAPTURE(name, noisy);
      std::string trainer = name + ":population=4,batch=1";
      if (name != "differential_evolution") trainer += ",sigma=0.01";
      if (name.ends_with("cma_es")) trainer += ",growth=1";
      Random noise(1, Purpose::data);
      const auto loss = [&](ConstGenes x) {
        return two_wells(x) + (noisy ? 1e-3 * noise.uniform() : 0);
      };
      const auto failures = [&](const std::string& restarts, double most) {
        int count = 0;
        for (int seed = 1; seed <= 12; ++seed)
          count +=
              Course(trainer + restarts, 2, loss, seed, {.noisy = noisy}).reach(0.5, most) == most;
        return count;
      };
      CHECK(failures("", 2e5) == 0);
      CHECK(failures(",restarts=false", 2000) > 0);
    }
}

TEST_CASE("on a plateau, no strategy that follows a gradient moves its mean") {
  for (const std::string name : {"open_es", "pgpe", "snes"}) {
    CAPTURE(name);
    const auto distance_moved = [&](const Function& function) {
      Course course(name + ":restarts=false", 5, function, 1, {.noisy = true});
      const ConstGenes mean = course.trainer().model();
      const std::vector<float> first(mean.begin(), mean.end());
      course.step(50);
      return std::sqrt(squared_distance(first, course.trainer().model()));
    };
    CHECK(distance_moved([](ConstGenes) { return 7.0; }) < 1e-6);
    CHECK(distance_moved([](ConstGenes x) { return x[0]; }) > 0.1);
  }
}

TEST_CASE("a rival's defaults search bounds of any width alike, and stay within them") {
  std::vector<std::string> rivals = strategies;
  rivals.emplace_back("cosyne");
  const std::vector<std::vector<double>> widths{
      {1, 1, 1}, {1e9, 1e9, 1e9}, {1e-9, 1e-9, 1e-9}, {1e9, 1, 1e-9}};
  for (const std::string& rival : rivals)
    for (const std::vector<double>& upper : widths) {
      CAPTURE(rival, upper);
      const Bounds bounds({0, 0, 0}, upper);
      bool inside = true;
      const auto loss = [&](ConstGenes x) {
        inside = inside && lie_between(x, bounds.lower(), bounds.upper());
        // The optimum is on one bound, near another, and in the middle.
        return std::pow(x[0] / upper[0], 2) + std::pow(x[1] / upper[1] - 0.95, 2) +
               std::pow(x[2] / upper[2] - 0.5, 2);
      };
      // Random search would take 200,000 evaluations.
      CHECK(Course(rival, 3, loss, 1, {.bounds = bounds}).reach(1e-4, 5000) < 5000);
      CHECK(inside);
    }
}

TEST_CASE("CMA-ES's step size does not run away in bounds, however long the loss says nothing") {
  for (const std::string name : {"cma_es", "sep_cma_es"}) {
    CAPTURE(name);
    bool is_flat = true;
    const auto loss = [&](ConstGenes x) { return is_flat ? 1 : sphere(x); };
    Course course(name + ":restarts=false", 10, loss, 1, {.bounds = {10, -1, 2}});
    course.step(100);
    is_flat = false;
    CHECK(course.reach(0.01, 8000) < 8000);
  }
}

TEST_CASE("a gene whose bounds are equal stays there") {
  for (const std::string& rival : strategies)
    for (const double width : {0, 1}) {
      CAPTURE(rival, width);
      const Facts facts{.bounds = {{2, 0, 0}, {2, width, width}}};
      const std::vector<float> genes = samples_of(rival, facts, 20, sphere);
      std::set<float> values;
      for (std::size_t i = 0; i < genes.size(); i += 3) values.insert(genes[i]);
      CHECK(values == std::set{2.0F});
    }
}

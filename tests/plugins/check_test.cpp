#include "brood/plugins/check.hpp"

#include <random>

#include "brood/plugin.hpp"
#include "brood/problems/functions/batch_task.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

/// Every rule that the component breaks, with the reason.
template <class T>
std::string faults_of() {
  Registry registry = builtin_registry();
  registry.add<T>("subject", "a subject");
  std::string faults;
  const bool kept = check_component(registry, registry.entries().back().kind, {"subject", {}},
                                    [&](const Finding& finding) {
                                      if (finding.verdict == Finding::Verdict::broken)
                                        faults += finding.rule + ": " + finding.detail + "\n";
                                    });
  CHECK(kept == faults.empty());
  return faults;
}

/// A crossover that copies its first parent and then does something wrong.
template <void (*flaw)(const Parents&, Genes, Random&)>
struct Flawed {
  void cross(const Parents& parents, Genes child, Random& random) const {
    std::ranges::copy(parents[0], child.begin());
    flaw(parents, child, random);
  }
};

void hidden_generator(const Parents&, Genes child, Random&) {
  thread_local std::mt19937 generator(1);
  child[0] += 1e-3F * static_cast<float>(generator() % 100);
}

void shared_scratch(const Parents&, Genes child, Random& random) {
  static std::array<float, 1000> noise;
  for (float& value : noise) value = random.uniform(-0.01F, 0.01F);
  for (std::size_t i = 0; i < child.size(); ++i) child[i] += noise[i];
}

void rare_nan(const Parents& parents, Genes child, Random&) {
  if (parents.generation.number == 7 && parents.child == 3) child[5] = NAN;
}

void overrun(const Parents&, Genes child, Random&) { *(child.data() + child.size()) = 0; }

void changed_parent(const Parents& parents, Genes, Random&) {
  const_cast<float&>(parents[1][0]) = 0.25F;
}

void needs_five(const Parents& parents, Genes, Random&) {
  if (parents.generation.population.size() < 5) throw std::out_of_range("no fifth");
}

struct SkipsLastGene {
  void cross(const Parents& parents, Genes child, Random&) const {
    for (std::size_t i = 0; i + 1 < child.size(); ++i) child[i] = parents[0][i];
  }
};

struct UnsavedStepSize {
  mutable float sigma = 0.1F;
  void before(const Generation&, std::span<float>, Random&) const { sigma *= 0.9F; }
  void mutate(Genes child, Random& random) const { random.add_normal(child, sigma); }
};

struct SeededByTheMachine {
  float sigma = 0.01F + 1e-11F * static_cast<float>(std::random_device()());
  void mutate(Genes child, Random& random) const { random.add_normal(child, sigma); }
};

struct DefaultOutOfRange {
  float sigma = 3;
  void declare(Parameters& parameters) { parameters.add("sigma", sigma, {0, 1}, "a size"); }
  void mutate(Genes child, Random& random) const { random.add_normal(child, sigma); }
};

struct SelectsPastTheEnd {
  void select(const Generation& generation, std::span<Index> slots, Random&) const {
    std::ranges::fill(slots, generation.population.size());
  }
};

struct ClonesTheBest {
  void survive(const Generation&, const Offspring&, std::span<Index> next, Random&) const {
    std::ranges::fill(next, 0);
  }
};

template <bool saves_velocity>
struct HeavyBall {
  Floats weights;
  Floats velocity;

  void start(Session& session) {
    weights.assign(session.evaluator.layout().size(), 0.1F);
    velocity.assign(weights.size(), 0);
  }
  void step(Session& session) {
    Floats gradient(weights.size());
    session.evaluator.gradient(weights, gradient);
    weighted_sum(velocity, {{0.9F, velocity}, {-0.1F, gradient}});
    weighted_sum(weights, {{1, weights}, {1, velocity}});
  }
  ConstGenes model() const { return weights; }
  void archive(Archive& archive) {
    archive(weights);
    if (saves_velocity) archive(velocity);
  }
};

/// The loss is the squared output, whose derivative is twice the output.
template <int factor>
struct Square {
  Facts facts() const { return {.differentiable = true}; }
  float loss(Network& network, Random&) const {
    const float output = network.forward(std::array{1.0F})[0] - 1;
    network.backward(std::array{factor * output});
    return output * output;
  }
};

struct SharedSimulator {
  mutable std::array<float, 1> position{};
  Facts facts() const { return {}; }
  float loss(Network& network, Random&) const {
    position = {1};
    for (int step = 0; step < 20; ++step) position[0] += 0.1F * network.forward(position)[0];
    return position[0] * position[0];
  }
};

TEST_CASE("every built-in component keeps the contract") {
  const Registry registry = builtin_registry();
  const Sandbox sandbox;
  std::string table = "x,y\n";
  for (int x = 0; x < 50; ++x) table += std::to_string(x) + "," + std::to_string(x * x) + "\n";
  const std::string file = sandbox.write("table.csv", table);

  for (const Registry::Entry& entry : registry.entries()) {
    if (entry.method == batch_method) continue;  // tests/python checks those that need Python
    Spec spec{entry.name, {}};
    Parameters parameters;
    entry.create()->declare(parameters);
    if (parameters.find("data") != nullptr) spec.set("data", file);
    check_component(registry, entry.kind, spec, [&](const Finding& finding) {
      CAPTURE(name_of(entry.kind), entry.name, finding.rule, finding.detail);
      CHECK(finding.verdict != Finding::Verdict::broken);
    });
  }
}

TEST_CASE("check finds randomness that the seed does not govern") {
  CHECK_THAT(faults_of<Flawed<hidden_generator>>(), has_text("the same call gave two results"));
  CHECK_THAT(faults_of<SeededByTheMachine>(), has_text("one seed gave two results"));
}

TEST_CASE("check finds memory that parallel calls share") {
  CHECK_THAT(faults_of<Flawed<shared_scratch>>(), has_text("one thread equals many"));
  CHECK_THAT(faults_of<SharedSimulator>(), has_text("one thread equals many"));
}

TEST_CASE("check finds output that is missing, out of bounds or not finite") {
  CHECK_THAT(faults_of<SkipsLastGene>(), has_text("gene 336 of 337 is never written"));
  CHECK_THAT(faults_of<Flawed<rare_nan>>(), has_text("gene 5 of 337 is NaN"));
  CHECK_THAT(faults_of<Flawed<overrun>>(), has_text("past the last gene"));
  CHECK_THAT(faults_of<SelectsPastTheEnd>(), has_text("individual 24, but the last is 23"));
  CHECK_THAT(faults_of<ClonesTheBest>(), has_text("individual 0 twice"));
}

TEST_CASE("check finds a changed parent") {
  CHECK_THAT(faults_of<Flawed<changed_parent>>(), has_text("parents are untouched"));
}

TEST_CASE("check finds state that a checkpoint loses") {
  CHECK_THAT(faults_of<UnsavedStepSize>(), has_text("state survives a checkpoint"));
  CHECK_THAT(faults_of<HeavyBall<false>>(), has_text("archive()"));
  CHECK(faults_of<HeavyBall<true>>().empty());
}

TEST_CASE("check finds an operator that fails in a tiny population") {
  CHECK_THAT(faults_of<Flawed<needs_five>>(), has_text("population of 2") && has_text("no fifth"));
}

TEST_CASE("check finds a problem whose gradient is wrong") {
  CHECK_THAT(faults_of<Square<1>>(), has_text("50% away from finite differences"));
  CHECK(faults_of<Square<2>>().empty());
}

TEST_CASE("a default outside its own range is refused before any run") {
  CHECK_THROWS_AS(faults_of<DefaultOutOfRange>(), InputError);
}

TEST_CASE("a plugin that crashes, exits or keeps a static is only a finding") {
  const Sandbox box;
  box.write("bad.cpp", R"(#include <brood/plugin.hpp>
#include <csignal>
#include <cstdlib>
struct Crashes { void mutate(brood::Genes, brood::Random&) const { std::raise(SIGSEGV); } };
struct Exits { void mutate(brood::Genes, brood::Random&) const { std::exit(0); } };
struct Remembers {
  brood::Floats weights;
  void step(brood::Session& session) { session.evaluator.loss(weights); }
  void start(brood::Session& session) {
    static float runs = 0;
    weights.assign(session.evaluator.layout().size(), ++runs);
  }
  brood::ConstGenes model() const { return weights; }
  void archive(brood::Archive& archive) { archive(weights); }
};
BROOD_PLUGIN(registry) {
  registry.add<Crashes>("crashes", "");
  registry.add<Exits>("exits", "");
  registry.add<Remembers>("remembers", "");
})");
  const Completed checked = box.brood("check bad.cpp");
  CHECK(checked.status == 1);
  CHECK_THAT(checked.out, has_text("it crashed (Segmentation fault)") && has_text("by exit(0)") &&
                              has_text("a run changes the next one"));
}

}  // namespace
}  // namespace brood::testing

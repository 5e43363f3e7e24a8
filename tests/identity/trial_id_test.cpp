#include <fstream>

#include "brood/plugin.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/run.hpp"
#include "brood/system/files.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

struct Nudge {
  void mutate(Genes child, Random& random) const { random.add_normal(child, 0.1F); }
};
struct RevisedNudge : Nudge {
  static constexpr int revision = 2;
};
struct NudgeWithOption : Nudge {
  float extra = 0;
  void adapt(const Facts& facts) { extra = facts.inputs > 1 ? 0.5F : 0; }
  void declare(Parameters& all) { all.add("extra", extra, {0, 1}, "added later").neutral = 0.0; }
};
struct NudgeWithLookalikes : Nudge {
  int revision = 7;
  std::string family = "normal";
};

/// The built-ins of a release that has this struct as its mutation "nudge".
template <class Mutation>
Registry release_with() {
  Registry own;
  own.add<Mutation>("nudge", "");
  Registry::Entry entry = own.entries().front();
  entry.user_code = false;
  Registry registry = builtin_registry();
  registry.add(entry);
  return registry;
}

Plan plan_in(const Registry& registry, const char* mutation, const char* problem = "sine") {
  return Planner(registry).plan({{"problem", problem}, {"trainer", {{"mutation", mutation}}}});
}

TEST_CASE("a new revision changes the ids of its own trials, and no others") {
  const Registry first = release_with<Nudge>();
  const Registry second = release_with<RevisedNudge>();
  CHECK(plan_in(first, "nudge").identity != plan_in(second, "nudge").identity);
  CHECK(plan_in(first, "gaussian").identity == plan_in(second, "gaussian").identity);
  CHECK(plan_in(first, "nudge").identity ==
        plan_in(release_with<NudgeWithLookalikes>(), "nudge").identity);

  const Json config = plan_in(first, "nudge").config;
  CHECK(Planner(first).plan(config).warnings.empty());
  const std::vector<std::string> warnings = Planner(second).plan(config).warnings;
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], has_text("mutation nudge") && has_text("revision 1, now 2"));
}

TEST_CASE("a parameter that was added later counts only away from its neutral value") {
  const Registry first = release_with<Nudge>();
  const Registry second = release_with<NudgeWithOption>();
  const auto same = [&](const char* mutation, const char* problem) {
    return plan_in(first, "nudge", problem).identity == plan_in(second, mutation, problem).identity;
  };
  CHECK(same("nudge", "sine"));
  CHECK(!same("nudge:extra=0.1", "sine"));
  CHECK(!same("nudge", "xor"));  // Here the default is not neutral.
  CHECK(same("nudge:extra=0", "xor"));
}

TEST_CASE("a record says which components are the user's, and the trainer's family") {
  Registry registry = builtin_registry();
  registry.add<Nudge>("nudge", "");
  const auto record = [&](const Json& trainer) {
    const Json request{{"problem", "xor"}, {"trainer", trainer}, {"budget", {{"evaluations", 50}}}};
    return run(Planner(registry).plan(request), 1).record;
  };
  const Json own = record({{"mutation", "nudge"}});
  CHECK(own["user_code"] == Json::array({"trainer.mutation"}));
  CHECK(own["family"] == "genetic");
  CHECK(own["config"]["sources"]["code"].contains("mutation nudge"));
  CHECK(record("adam")["user_code"].empty());
  CHECK(record("adam")["family"] == "gradient");
}

/// Reads its slope from a file in every trial. Seeds 8 and 9 play a user who edits that file.
struct Line {
  std::string file;
  void declare(Parameters& all) { all.add_file("file", file, "holds the slope"); }
  Dataset dataset(std::uint64_t seed) const {
    const std::string before = read_file(file);
    if (seed >= 8) write_file(file, "50");
    const float slope = std::stof(read_file(file));
    if (seed == 9) std::ofstream(file) << before;
    return {.train = {{0, 1}, {0, slope}}};
  }
};

TEST_CASE("a trial never ends under the hash of bytes that it did not read") {
  const Sandbox sandbox;
  Registry registry = builtin_registry();
  registry.add<Line>("line", "");
  const Json request{{"problem", {{"name", "line"}, {"file", sandbox.write("slope", "2")}}},
                     {"trainer", "adam"},
                     {"budget", {{"epochs", 3}}}};
  const Plan plan = Planner(registry).plan(request);
  const Json fingerprint = run(plan, 1).record["fingerprint"];

  const RunOptions saving{.checkpoint = sandbox / "state", .checkpoint_seconds = 0};
  CHECK_THROWS_WITH(run(plan, 8, saving), has_text("slope was changed"));
  CHECK(!has_checkpoint(saving.checkpoint));
  CHECK_THROWS_WITH(run(plan, 1), has_text("slope was changed"));
  CHECK_THROWS_WITH(Planner(registry).plan(plan.config), has_text("slope has changed"));

  sandbox.write("slope", "2");
  CHECK(run(plan, 1).record["fingerprint"] == fingerprint);
  CHECK_THROWS_WITH(run(plan, 9), has_text("slope was changed"));  // although it is undone

  std::string warning;
  const Json survived =
      run(plan, 9,
          {.warn = [&](const std::string& text) { warning = text; }, .survive_edits = true})
          .record;
  CHECK(survived["status"] == "ok");
  CHECK_THAT(warning, has_text("cannot be repeated"));
  CHECK_THROWS_WITH(Planner(registry).plan(survived["config"]), has_text("slope has changed"));
}

struct Blind {
  Facts facts() const { return {.inputs = 0}; }
  float loss(Network&, Random&) const { return 0; }
};

TEST_CASE("a problem whose network would have no inputs is refused") {
  Registry registry = builtin_registry();
  registry.add<Blind>("blind", "");
  CHECK_THROWS_WITH(plan_in(registry, "gaussian", "blind"), has_text("blind: it has 0 inputs"));
}

TEST_CASE("a table is read once, so a later edit changes only later plans") {
  const Sandbox sandbox;
  const std::string rows = read_file(BROOD_SOURCE_DIR "/tests/fixtures/sweep-1-plugin/rows.csv");
  const Registry registry = builtin_registry();
  const auto plan_on = [&](const std::string& name) {
    return Planner(registry).plan({{"problem", {{"name", "table"}, {"data", sandbox / name}}},
                                   {"budget", {{"generations", 2}}}});
  };
  sandbox.write("a.csv", rows);
  sandbox.write("elsewhere/b.csv", rows);
  const Plan plan = plan_on("a.csv");
  CHECK(plan.identity == plan_on("elsewhere/b.csv").identity);
  const Json fingerprint = run(plan, 1).record["fingerprint"];
  sandbox.write("a.csv", rows + "3,3.5\n");
  CHECK(run(plan, 1).record["fingerprint"] == fingerprint);
  CHECK(plan.identity != plan_on("a.csv").identity);
}

}  // namespace
}  // namespace brood::testing

// Runs that build on earlier ones: a larger budget, a saved model, and a checkpoint of release 0.1.

#include "brood/model/model.hpp"
#include "brood/run/checkpoint.hpp"
#include "brood/run/format_1/config.hpp"
#include "brood/system/files.hpp"
#include "run/planning.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

const Registry& registry() {
  static const Registry all = builtin_registry();
  return all;
}

Plan plan_of(const Json& request) { return Planner(registry()).plan(request); }

Json fixture(const std::string& name) {
  const std::string path = BROOD_SOURCE_DIR "/tests/fixtures/" + name;
  return parse_json(read_file(path), path);
}

}  // namespace

TEST_CASE("a larger budget continues a finished run, to the bits of one long run") {
  for (const std::string& trainer : names_in(registry(), Kind::trainer))
    for (const char* problem : {"spirals", "rosenbrock"})
      for (const char* unit : {"evaluations", "generations"}) {
        CAPTURE(trainer, problem, unit);
        const auto plan = [&](int length) {
          Json budget{{unit, unit[0] == 'e' ? 50 * length + 1 : length}};
          if (unit[0] == 'g') budget["epochs"] = length;
          return plan_of({{"problem", problem}, {"trainer", trainer}, {"budget", budget}});
        };
        const Sandbox box;
        double resumed_at = -1;
        const RunOptions keeping{.checkpoint = box / "state",
                                 .observer =
                                     [&](const Progress& now) {
                                       if (resumed_at < 0) resumed_at = now.fraction;
                                     },
                                 .final_checkpoint = box / "state"};
        run(plan(12), 1, keeping);
        resumed_at = -1;
        const Outcome longer = run(plan(16), 1, keeping);
        CHECK(longer.resumed);
        CHECK(resumed_at > 0.5);
        CHECK(timeless(longer.record) == timeless(run(plan(16), 1).record));
        // A finished run is in nobody's way.
        CHECK(!run(plan(3), 1, keeping).resumed);
        CHECK(!run(plan(16), 2, keeping).resumed);
      }
}

TEST_CASE("every trainer starts from a saved model, on its split, and returns none worse") {
  const Sandbox box;
  const Outcome first = run(plan_of({{"problem", "spirals"},
                                     {"network", {{"hidden", {12, 9}}, {"activation", "relu"}}},
                                     {"trainer", "adam:learning_rate=0.01"},
                                     {"budget", {{"epochs", 300}}}}),
                            7);
  save_model(box / "m.json", first.layout, first.weights, first.encoding, first.record);
  const double reached = first.record["validation"]["loss"];
  const auto request = [&](const std::string& trainer, const Json& network) {
    return Json{{"problem", "spirals"},
                {"network", network},
                {"trainer", trainer},
                {"budget", {{"evaluations", 150}}}};
  };
  const Json from{{"from", (box / "m.json").string()}};
  for (const std::string& trainer : names_in(registry(), Kind::trainer)) {
    CAPTURE(trainer);
    const Plan plan = plan_of(request(trainer, from));
    const Json record = run(plan, 1).record;
    CHECK(record["validation"]["loss"] <= reached);
    CHECK(record["data"]["split_seed"] == 7);
    CHECK(plan_of(record["config"]).identity == plan.identity);
  }
  CHECK(run(plan_of(request("ga", Json::object())), 7).record["validation"]["loss"] > 2 * reached);
  CHECK_THROWS_WITH(plan_of(request("ga", {{"from", from["from"]}, {"hidden", {5}}})),
                    has_text("holds a 2-12-9-2 network"));
  CHECK_THROWS_WITH(plan_of({{"problem", "sphere"}, {"network", from}}),
                    has_text("a vector of 10"));
}

TEST_CASE("a saved population is the next run's first") {
  const Sandbox box;
  REQUIRE(box.brood("train --problem rastrigin --generations 5 --out m.json --keep-population")
              .status == 0);
  const Model saved = load_model(box / "m.json");
  Run next(plan_of({{"problem", "rastrigin"}, {"network", {{"from", (box / "m.json").string()}}}}),
           2);
  next.step();
  CHECK(std::ranges::equal(next.progress().population.exact_losses(), saved.population.losses));
  CHECK(box.brood("train --problem rastrigin --trainer cma_es --out m.json --keep-population")
            .status == 2);
}

TEST_CASE("the ids that release 0.1.1 gave its trials are found again") {
  for (const Json& stored : fixture("ids-0.1.1.json")) {
    CAPTURE(stored);
    CHECK(format_1::trial_id(plan_of(stored["request"]), 1) == stored["trial"]);
    CHECK(format_1::trial_id(plan_of(stored["request"]), 2) != stored["trial"]);
  }
}

TEST_CASE("the command that wrote a checkpoint with release 0.1.1 carries its search on") {
  const Sandbox box;
  std::filesystem::copy(BROOD_SOURCE_DIR "/tests/fixtures/ga-0.1.1", box.path());
  const Completed other =
      box.brood("train --problem multiplication --evaluations 12000 --json --seed 2");
  CHECK(!Json::parse(other.out).contains("began_in"));

  const Completed done = box.brood("train --problem multiplication --evaluations 12000 --json");
  CHECK_THAT(done.err, has_text("from release 0.1"));
  const Json record = Json::parse(done.out);
  CHECK(record["began_in"] == "0.1");
  CHECK(record["evaluations"] == 12000);
  // 0.1.1 started with 16 networks, and had a loss of 3.6e-6 when it was stopped after 80%.
  CHECK(record["curve"]["evaluations"][0] == 16);
  const auto& losses = record["curve"]["loss"];
  CHECK(losses.back() < 3.4e-6);
  CHECK(record["improved"] == true);
  CHECK(box.shell("ls").out.empty());
}

TEST_CASE("the best model of a checkpoint of 0.1.1 keeps its scores under whitened inputs") {
  // Its best epoch came long before it was stopped, so both runs return that model.
  const auto resume = [](const std::string& whiten) {
    const Sandbox box;
    std::filesystem::copy(BROOD_SOURCE_DIR "/tests/fixtures/adam-0.1.1", box.path());
    return Json::parse(box.brood("train --data rows.csv --trainer adam --hidden 8 --epochs 60000 "
                                 "--json --whiten " +
                                 whiten)
                           .out);
  };
  const Json plain = resume("no");
  const Json whitened = resume("yes");
  CHECK(whitened["began_in"] == "0.1");
  CHECK(whitened["fingerprint"] != plain["fingerprint"]);
  CHECK(whitened["test"]["loss"].get<double>() ==
        Approx(plain["test"]["loss"].get<double>()).epsilon(1e-4));
}

TEST_CASE("a stored checkpoint of format 2 resumes to the end of an unbroken run") {
  const Sandbox box;
  const auto path =
      box.write("state", read_file(BROOD_SOURCE_DIR "/tests/fixtures/ga-format-2.checkpoint"));
  CHECK(read_checkpoint(path).format == 2);
  const Plan plan = plan_of({{"problem", "xor"}, {"budget", {{"generations", 30}}}});
  const Outcome outcome = run(plan, 1, {.checkpoint = path});
  CHECK(outcome.resumed);
  CHECK(timeless(outcome.record) == timeless(run(plan, 1).record));
}

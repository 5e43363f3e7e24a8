#include "brood/core/json.hpp"
#include "brood/run/plan.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using namespace brood::testing;

TEST_CASE("train prints the table, its accuracy and the weights' ranges") {
  const Completed done = Sandbox().brood("train --problem multiplication --stop-when-solved");
  CHECK(done.status == 0);
  for (const char* text : {"7*8=56 ok", "accuracy: 81/81", "weights from", "biases from"})
    CHECK_THAT(done.out, has_text(text));
  CHECK_THAT(done.err, has_text("best training loss"));
}

TEST_CASE("a record's config and a plan's command line both repeat the run") {
  const Sandbox sandbox;
  const Registry registry = builtin_registry();
  const Plan plan = Planner(registry).plan(
      {{"problem", {{"name", "xor"}, {"bits", 3}}},
       {"preset", "classic"},
       {"network", {{"hidden", {5, 4}}}},
       {"trainer",
        {{"population", 40}, {"batch", 4}, {"mutation", {{"name", "gaussian"}, {"sigma", 0.1}}}}},
       {"budget", {{"generations", 9}, {"stop_when_solved", true}}}});
  Json record = Json::parse(sandbox.shell(command_line(plan) + " --json --seed 4").out);
  sandbox.write("config.json", "\xEF\xBB\xBF" + record["config"].dump(2));
  CHECK(Json::parse(sandbox.brood("train --config config.json --json").out)["fingerprint"] ==
        record["fingerprint"]);
  record["config"].erase("seed");
  CHECK(record["config"] == plan.config);
}

TEST_CASE("an interrupted train exits with 130, and the same command ends as if undisturbed") {
  const Sandbox sandbox;
  const std::string train = "brood train --problem spirals --evaluations 150000 --threads 1 --json";
  const Completed stopped = sandbox.shell(
      train +
      " --checkpoint-seconds 0 &\nuntil ls *.checkpoint; do sleep 0.01; done; kill $!; wait $!");
  CHECK(stopped.status == 130);
  const Completed resumed = sandbox.shell(train);
  CHECK_THAT(resumed.err, has_text("continuing from"));
  CHECK(sandbox.shell("ls").out.empty());
  CHECK(Json::parse(resumed.out)["fingerprint"] ==
        Json::parse(sandbox.shell(train).out)["fingerprint"]);
}

TEST_CASE("a wrong call exits with 2 and names the cause") {
  const Sandbox sandbox;
  sandbox.write("bad.json", R"({"problem": "xro"})");
  sandbox.write("d.csv", "x,y\n1,2.5\n3,1.5\n2,0.5\n7,3.5\n4,4.5\n");
  for (const auto& [arguments, cause] :
       {std::pair("trian", "did you mean \"train\""),
        {"train", "--problem"},
        {"train --problem xor --popluation 3", "did you mean \"--population\""},
        {"train --problem xor --crossover wieghted", "did you mean \"weighted\""},
        {"train --problem xor --population 1", "population must be a whole number from 2"},
        {"train --problem xor --population 4 --elitism best:count=4", "count"},
        {"train --problem xor --epochs 3", "generations, not epochs"},
        {"train --problem xor --evaluations -5", "\"-5\""},
        {"train --problem xor --seed x", "seed"},
        {"train --problem xor --threads 0", "--threads"},
        {"train --problem xor --simd avx3", "avx"},
        {"train --problem xor --target 2", "--data"},
        {"train --problem xor --out no/model.json", "no/model.json"},
        {"train --data d.csv --out ./d.csv", "would overwrite"},
        {"train --config bad.json", "bad.json: unknown problem"},
        {"train --config none.json", "none.json"}}) {
    CAPTURE(arguments);
    const Completed done = sandbox.brood(arguments);
    CHECK(done.status == 2);
    CHECK(done.out.empty());
    CHECK_THAT(done.err, has_text(cause));
  }
}

// Whole sweeps, through the program.
#include "brood/sweep/sweep.hpp"

#include <set>

#include "sweep/whole_sweeps.hpp"

using namespace brood;
using brood::testing::Completed;
using brood::testing::Sandbox;
using namespace brood::testing::sweeps;

TEST_CASE("a trial in a sweep equals the same trial alone, and the best command is the best") {
  const Sandbox box;
  const SweepResult result = run_sweep(box.write("study.toml", grid), {.out = box / "r"});
  CHECK(result.ran == 12);
  REQUIRE(result.winners.size() == 2);
  CHECK_THAT(result.summary(), has_text(result.winners[0].command));

  std::map<std::string, double> accuracy;
  for (const Json& record : records(box, {"r"})) {
    accuracy[record["label"]] += record["validation"]["accuracy"].get<double>();
    if (record["seed"] != 2) continue;
    box.write("config.json", record["config"].dump());
    const bool best = record["label"] == result.winners[0].label;
    const Completed alone = box.shell(best ? result.winners[0].command + " --seed 2 --json"
                                           : "brood train --config config.json --json");
    CHECK(Json::parse(alone.out)["fingerprint"] == record["fingerprint"]);
  }
  for (const auto& [label, sum] : accuracy) CHECK(sum <= accuracy[result.winners[0].label] + 1e-9);
}

TEST_CASE(
    "a study that grows runs only what is new, and one that shrinks shows only what is left") {
  const Sandbox box;
  CHECK(ran_and_reused(sweep(box, grid)) == std::pair(12, 0));
  CHECK(ran_and_reused(sweep(box, grid)) == std::pair(0, 12));
  CHECK(ran_and_reused(sweep(box, replaced(grid, "seeds = 3", "seeds = 4"))) == std::pair(4, 12));
  CHECK(ran_and_reused(sweep(box, replaced(grid, "[8,", "[4, 8,"))) == std::pair(3, 12));
  CHECK(ran_and_reused(sweep(box, grid + "[[trainer]]\nname = 'sgd'")) == std::pair(3, 12));

  CHECK(ran_and_reused(sweep(box, replaced(grid, "[8, 16]", "8"))) == std::pair(0, 9));
  CHECK(records(box, {"r"}).size() == 9);
  CHECK(records(box, {"r"}).back()["label"] == "ga");
  CHECK(Json::parse(box.brood("status r --json").out)["stale"] == 13);
}

TEST_CASE("threads, shards in one folder and shards in several give the same results") {
  const Sandbox box;
  const std::string text =
      GENERATE(as<std::string>(), grid, race, "winners = 'across_problems'" + race);
  sweep(box, text, "--out one --threads 1");
  const std::vector<Json> expected = records(box, {"one"});

  sweep(box, text, "--out many --threads 16");
  CHECK(records(box, {"many"}) == expected);
  box.shell(R"(for i in 0 1 2 3 4; do
                 brood sweep study.toml --out shared --shard $i/5 &
                 brood sweep study.toml --out own$i --shard $i/5 &
               done; wait)");
  CHECK(records(box, {"shared"}) == expected);
  CHECK(records(box, {"own3", "own1", "own0", "own4", "own2", "own1"}) == expected);
  CHECK(Json::parse(box.brood("status own0 own1 own2 own3 own4 --json").out)["missing"] == 0);
  CHECK(Json::parse(box.brood("status own0 --json").out)["missing"] > 0);
}

TEST_CASE("the shard that finishes the tuning confirms the winners") {
  const Sandbox box;
  sweep(box, confirmed_grid, "--out one");
  for (const char* shard : {"2/3", "0/3", "1/3"})
    sweep(box, confirmed_grid, fmt::format("--out shared --shard {}", shard));
  CHECK(records(box, {"shared"}) == records(box, {"one"}));
}

TEST_CASE("three MPI ranks give the results of one process, and report bad input once") {
  const Sandbox box;
  if (box.shell(R"sh(command -v mpirun && ls "$(dirname "$(command -v brood)")"/../lib/*_mpi.so)sh")
          .status != 0) {
    WARN("skipped: this build has no MPI");
    return;
  }
  // For Open MPI 4 and 5, as root, on few cores and without a network. It leaks at exit.
  const std::string mpirun = R"(
      export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ASAN_OPTIONS=detect_leaks=0
      export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi
      mpirun -n 3 brood sweep study.toml --out ranks --json)";
  Json alone = sweep(box, race, "--out one");
  alone["out"] = "ranks";
  CHECK(Json::parse(box.shell(mpirun).out) == alone);
  CHECK(records(box, {"ranks"}) == records(box, {"one"}));

  box.write("study.toml", race + "nonsense = 1");
  const Completed refused = box.shell(mpirun);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("nonsense"));
  CHECK(refused.err.find("nonsense") == refused.err.rfind("nonsense"));
}

TEST_CASE("each method's winner on validation rows runs again on fresh seeds") {
  const Sandbox box;
  sweep(box, confirmed_grid);
  std::map<std::string, std::map<std::string, double>> accuracy;
  std::map<std::string, std::set<int>> fresh;
  for (const Json& record : records(box, {"r"})) {
    auto& of_method = accuracy[record["method"]];
    if (record["stage"] == "tune") {
      of_method[record["label"]] += record["validation"]["accuracy"].get<double>();
      continue;
    }
    CHECK(record["stage"] == "confirm");
    fresh[record["method"]].insert(record["seed"].get<int>());
    for (const auto& [label, sum] : of_method) CHECK(sum <= of_method[record["label"]] + 1e-9);
  }
  CHECK(fresh["ga"] == std::set{1001, 1002, 1003, 1004});
  CHECK(fresh["adam"] == fresh["ga"]);
}

TEST_CASE("across problems a method has one winner, and no method exceeds the tuning budget") {
  const Sandbox box;
  sweep(box, "winners = 'across_problems'" + race);
  std::map<std::string, std::set<std::string>> winners;
  std::map<std::string, int> effort;
  for (const Json& record : records(box, {"r"})) {
    if (record["stage"] == "confirm") winners[record["method"]].insert(record["label"]);
    if (record["stage"] == "tune") ++effort[record["method"]];
  }
  for (const char* method : {"ga", "adam"}) {
    CHECK(winners[method].size() == 1);
    CHECK(effort[method] <= 2 * 10 * 4);
    CHECK(effort[method] >= 2 * 8 * 4);
  }
}

TEST_CASE("a plugin that crashes fails its own trials by name, and editing it reruns only them") {
  const Sandbox box;
  const std::string plugin = R"(#include <brood/plugin.hpp>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
struct Risky {
  int way = 0;
  void declare(brood::Parameters& parameters) { parameters.add("way", way, {0, 6}, "how to end"); }
  void prepare(const brood::Facts&) { if (way == 6) std::abort(); }
  void mutate(const brood::Parents&, brood::Genes child, brood::Random& random) const {
    if (way == 1) std::raise(SIGSEGV);
    if (way == 2) std::abort();
    if (way == 3) std::exit(0);
    if (way == 4) throw std::runtime_error("thrown");
    if (way == 5) std::raise(SIGKILL);
    random.add_normal(child, 0.1F);
  }
};
BROOD_PLUGIN(registry) { registry.add<Risky>("risky", "may crash"); }
)";
  box.write("risky.cpp", plugin);
  const std::string text =
      "plugins = ['risky.cpp']" + replaced(replaced(grid, "[8, 16]", "8"), "\"gaussian:sigma=0.1\"",
                                           "{ name = 'risky', way = [0, 1, 2, 3, 4, 5] }");
  const Json counts = sweep(box, text, "--out r", 1);
  CHECK(counts["ran"] == 6 + 15);
  CHECK(counts["failed"] == 12);
  CHECK(counts["missing"] == 3);  // Being killed says nothing about a trial.
  CHECK(counts["errors"]["the trial crashed (Segmentation fault) with the plugin risky.cpp"] == 3);
  CHECK(sweep(box, text, "--out r", 1)["ran"] == 0);
  CHECK(sweep(box, text, "--out r --retry-failed", 1)["ran"] == 12);

  box.write("study.toml", replaced(text, "4, 5]", "6]"));
  CHECK_THAT(
      box.brood("sweep study.toml").err,
      has_text("crashed while preparing ga mutation.way=6 on spirals, with the plugin risky.cpp"));

  box.write("risky.cpp", replaced(plugin, "    if (way == 1)", "    const int way = 0;\nif (way)"));
  CHECK(ran_and_reused(sweep(box, text)) == std::pair(18, 6));
  CHECK(records(box, {"r"}).size() == 24);
}

TEST_CASE("data files count by content, unsuited pairs are listed, and winners' models are kept") {
  const Sandbox box;
  std::string rows = "x,y,kind\n";
  for (int i = 0; i < 40; ++i)
    rows += fmt::format("{},{},{}\n", i % 7 * 0.5, i * i % 11, i % 7 < 3 ? "low" : "high");
  box.write("lab/a.csv", rows);
  box.write("lab/b.csv", rows + "1,1,low\n");
  box.write("lab/study.toml", R"(seeds = 2
keep_models = true
budget = { evaluations = 200 }
problem = [{ data = "a.csv" }, { data = "b.csv", objective = "accuracy" }]
trainer = [{ name = "adam" }, { name = "ga", population = 8 }])");
  const auto run = [&](const std::string& folder) {
    return Json::parse(box.brood("sweep " + folder + "/study.toml --out r --json").out);
  };
  const Json first = run("lab");
  CHECK(first["ran"] == 6);
  REQUIRE(first["skipped"].size() == 1);
  CHECK_THAT(first["skipped"][0].get<std::string>(),
             has_text("adam on b: ") && has_text("gradient"));
  REQUIRE(first["winners"].size() == 3);
  for (const Json& winner : first["winners"]) {
    const std::string model = winner["model"];
    CHECK_THAT(box.brood("predict " + model + " --data lab/a.csv").out, has_text("high"));
  }

  fs::rename(box / "lab", box / "moved");
  CHECK(ran_and_reused(run("moved")) == std::pair(0, 6));
  box.write("moved/b.csv", rows + "1,2,low\n");
  CHECK(ran_and_reused(run("moved")) == std::pair(2, 4));
  CHECK(records(box, {"r"}).size() == 6);
}

TEST_CASE("a run that diverges is a failed trial, and the sweep goes on") {
  const Sandbox box;
  std::string rows = "x,y\n";
  for (int i = 0; i < 60; ++i) rows += fmt::format("{},{}\n", i % 13 * 0.3, i * i % 17 * 0.7);
  box.write("line.csv", rows);
  const Json counts = sweep(box, R"(seeds = 2
budget = { epochs = 30 }
problem = { data = "line.csv", activation = "leaky_relu", hidden = [8, 8] }
trainer = { name = "sgd", momentum = 0.9, batch = 1, learning_rate = [0.001, 10] })",
                            "--out r", 1);
  CHECK(counts["ran"] == 4);
  CHECK(counts["failed"] == 2);
  CHECK(counts["winners"][0]["label"] == "sgd learning_rate=0.001");
}

TEST_CASE("one label never stands for two configurations when folders are merged") {
  const Sandbox box;
  sweep(box, grid, "--out old");
  sweep(box, replaced(grid, "sigma=0.1", "sigma=0.2"), "--out new");
  std::map<std::string, int> trials;
  for (const Json& record : records(box, {"old", "new"})) ++trials[record["label"]];
  CHECK(trials.size() == 6);
  CHECK(trials["adam learning_rate=0.05"] == 3);
  CHECK(trials["ga population=8"] == 3);
  CHECK(trials["ga population=8 (folder 2)"] == 3);
}

TEST_CASE("a dry run counts and estimates, and writes nothing") {
  const Sandbox box;
  const Json forecast = sweep(box, confirmed_grid, "--out r --dry-run");
  CHECK(forecast["trials"] == 12 + 8);
  CHECK(forecast["core_hours"] > 0);
  CHECK_FALSE(fs::exists(box / "r"));
  CHECK(sweep(box, confirmed_grid)["ran"] == 20);
  CHECK(sweep(box, confirmed_grid, "--out r --dry-run")["done"] == 20);
}

TEST_CASE("results are printed as CSV with the user's text made safe") {
  const Sandbox box;
  sweep(box, grid + "label = '=A1, \"x\"'");
  const std::string csv = box.brood("results r --format csv").out;
  CHECK(std::ranges::count(csv, '\n') == 13);
  CHECK_THAT(csv, has_text(",validation.accuracy,") &&
                      has_text(R"(,"'=A1, ""x"" population=16","'=A1, ""x""",main,3,ok,,300,)"));
  CHECK(box.brood("results absent").status == 2);
  CHECK(box.brood("results .").status == 2);
  CHECK(box.brood("sweep study.toml --out study.toml").status == 2);
}

// Whole sweeps, through the program.
#include "brood/sweep/sweep.hpp"

#include <fmt/format.h>

#include <set>

#include "brood/store/results.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using brood::testing::Completed;
using brood::testing::Sandbox;
namespace fs = std::filesystem;

namespace {

const std::string operators = R"(
selection = "tournament:size=2"
crossover = "none"
elitism = "best:count=1"
)";

const std::string grid = R"(
seeds = 3
budget = { evaluations = 300 }
[[problem]]
name = "spirals"
points = 40
hidden = [4]
[[trainer]]
name = "adam"
learning_rate = [0.001, 0.05]
[[trainer]]
population = [8, 16]
mutation = "gaussian:sigma=0.1"
)" + operators;

const std::string race = R"(
seeds = 4
confirm_seeds = 3
sampler = { name = "race", samples = 10 }
budget = { evaluations = 200 }
[[problem]]
name = "spirals"
points = [40, 60]
hidden = [4]
[[trainer]]
name = "adam"
learning_rate = { min = 1e-4, max = 0.3, log = true }
[[trainer]]
population = { min = 4, max = 32 }
mutation = { name = "gaussian", sigma = { min = 0.001, max = 1, log = true } }
)" + operators;

const std::string confirmed_grid = "confirm_seeds = 4" + grid;

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

/// Without what depends on the machine and the moment.
std::vector<Json> records(const Sandbox& box, const std::vector<std::string>& names) {
  std::vector<fs::path> folders;
  folders.reserve(names.size());
  for (const std::string& name : names) folders.push_back(box / name);
  std::vector<Json> found;
  read_results(folders, [&](const Json& record) {
    Json& kept = found.emplace_back(record);
    for (const char* key : {"seconds", "cpu_seconds", "environment"}) kept.erase(key);
    kept["curve"].erase("cpu_seconds");
  });
  return found;
}

Json sweep(const Sandbox& box, const std::string& text, const std::string& options = "--out r",
           int status = 0) {
  box.write("study.toml", text);
  const Completed done = box.brood("sweep study.toml --json " + options);
  INFO(done.err);
  REQUIRE(done.status == status);
  return Json::parse(done.out);
}

std::pair<int, int> ran_and_reused(const Json& counts) { return {counts["ran"], counts["reused"]}; }

}  // namespace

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

TEST_CASE("a sweep that loses any tail of its records ends as an undisturbed one") {
  const Sandbox box;
  sweep(box, race, "--out whole");
  for (const int percent : {3, 40, 70, 99}) {
    box.shell(fmt::format(R"(rm -rf r; cp -r whole r; file=$(ls r/*.jsonl)
                             truncate -s $(($(wc -c <$file) * {} / 100)) $file)",
                          percent));
    CHECK(sweep(box, race)["ran"] > 0);
    CHECK(records(box, {"r"}) == records(box, {"whole"}));
  }
}

TEST_CASE("a long trial that is stopped or killed continues from its checkpoint") {
  const Sandbox box;
  const std::string text =
      "seeds = 1\nbudget = { evaluations = 150_000 }\n[[problem]]\n"
      "name = 'sine'\n[[trainer]]\npopulation = 16\nmutation = 'gaussian'" +
      operators;
  sweep(box, text, "--out whole --threads 1");
  const auto stop = [&](const char* signal) {
    return box.shell(fmt::format(
        R"(rm -rf r; brood sweep study.toml --out r --threads 1 --checkpoint-seconds 1e-9 &
           until ls r/checkpoints/*.checkpoint || ls r/*.jsonl; do :; done; kill -{} $!; wait $!)",
        signal));
  };
  for (const auto& [signal, status] : {std::pair("TERM", 130), {"KILL", 137}}) {
    CHECK(stop(signal).status == status);
    const Json found = Json::parse(box.brood("status r --json").out);
    CHECK(found["checkpointed"] == 1);
    CHECK(found["failed"] == 0);
    CHECK(sweep(box, text, "--out r --threads 1")["ran"] == 1);
    CHECK(records(box, {"r"}) == records(box, {"whole"}));
    CHECK(fs::is_empty(box / "r/checkpoints"));
  }

  // With its budget raised, it goes on from the same checkpoint, and so with the same first timing.
  stop("TERM");
  box.shell("cp -r r twin");
  sweep(box, text, "--out twin");
  sweep(box, replaced(text, "150_000", "160_000"));
  const auto first_timing = [&](const std::string& folder) {
    return Json::parse(box.brood("results " + folder).out)["curve"]["cpu_seconds"].at(0);
  };
  CHECK(first_timing("r") == first_timing("twin"));
  CHECK(first_timing("r") != first_timing("whole"));
  CHECK(fs::is_empty(box / "r/checkpoints"));
}

TEST_CASE("a raised budget continues from the kept states, with the records of a fresh sweep") {
  const Sandbox box;
  const std::string raised = replaced(grid, "evaluations = 300", "evaluations = 900");
  sweep(box, grid, "--out r --keep-states");
  const auto cpu_curves = [&] {
    std::vector<Json> starts;
    read_results({box / "r"}, [&](const Json& record) {
      starts.push_back(record["curve"]["cpu_seconds"].at(0));
    });
    return starts;
  };
  const std::vector<Json> before = cpu_curves();
  CHECK(sweep(box, raised)["ran"] == 12);
  CHECK(cpu_curves() == before);  // A fresh start would have other timings.
  sweep(box, raised, "--out fresh");
  CHECK(records(box, {"r"}) == records(box, {"fresh"}));
}

TEST_CASE("a full disk stops the sweep and leaves the store intact") {
  const Sandbox box;
  sweep(box, grid, "--out whole");
  const Completed full = box.shell("ulimit -f 20; brood sweep study.toml --out r");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, has_text("cannot write it"));
  CHECK_FALSE(records(box, {"r"}).empty());
  CHECK(sweep(box, grid)["reused"] > 0);
  CHECK(records(box, {"r"}) == records(box, {"whole"}));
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

TEST_CASE("a stored folder of format 1 opens and continues, and a newer one is refused") {
  const Sandbox box;
  fs::copy(fs::path(BROOD_SOURCE_DIR) / "tests/fixtures/sweep-1", box.path(),
           fs::copy_options::recursive);
  const Json status = Json::parse(box.brood("status results --json").out);
  CHECK(status["done"] == 2);
  CHECK(status["checkpointed"] == 1);
  CHECK(ran_and_reused(sweep(box, box.read("study.toml"), "--out results")) == std::pair(1, 2));
  CHECK(records(box, {"results"}).back()["began_in"] == "0.1");
  CHECK(box.shell("ls results/checkpoints").out.empty());

  // The GA has had momentum since. Without it, a run from the start ends as that of 0.1 did.
  sweep(box, box.read("study.toml") + "momentum = 0\n", "--out afresh");
  CHECK(records(box, {"afresh"}).back()["fingerprint"].get<std::string>() + '\n' ==
        box.read("fingerprint.txt"));

  box.write("results/study.ndjson",
            replaced(box.read("results/study.ndjson"), "\"format\":1", "\"format\":99"));
  for (const char* command : {"results results", "sweep study.toml --out results"}) {
    const Completed refused = box.brood(command);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, has_text("written by a newer brood (format 99"));
  }
}

// Plugins that misbehave, and machines that do, through the program and through the library.
#include <fmt/format.h>

#include "brood/plugin.hpp"
#include "brood/store/results.hpp"
#include "brood/sweep/sweep.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using brood::testing::Completed;
using brood::testing::Sandbox;
namespace fs = std::filesystem;

namespace {

const std::string plugin = R"(#include <brood/plugin.hpp>
#include <unistd.h>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
struct Quirky {
  std::string way = "none";
  void declare(brood::Parameters& parameters) {
    if (std::ifstream("chatty")) std::puts("declaring");
    parameters.add("way", way, "what to do besides mutating");
  }
  void prepare(const brood::Facts&) {
    if (way == "sleeps_early") for (std::ofstream{"asleep"};;) pause();
  }
  void mutate(brood::Genes child, brood::Random& random) const {
    if (way == "sleeps") for (std::ofstream{"asleep"};;) pause();
    if (way == "spins") for (volatile bool going = true; going;) continue;
    if (way == "slow") usleep(20'000);
    if (way == "prints") std::puts("mutating");
    if (way == "exits") std::exit(0);
    if (way == "exits_at_once") std::_Exit(0);
    if (way == "crashes") std::raise(SIGSEGV);
    if (way == "starves") throw std::bad_alloc();
    if (way == "starves_once" && std::remove("trouble") == 0) throw std::bad_alloc();
    if (way == "killed_once" && std::remove("trouble") == 0) std::raise(SIGKILL);
    random.add_normal(child, 0.1F);
  }
};
BROOD_PLUGIN(registry) { registry.add<Quirky>("quirky", "misbehaves"); }
)";

/// One folder for all cases, so that the plugin is compiled once.
const Sandbox& fresh_box() {
  static const Sandbox box;
  box.shell("rm -rf r clean asleep chatty trouble");
  box.write("quirky.cpp", plugin);
  return box;
}

std::string experiment(const std::string& ways, const std::string& problem = "name = 'xor'") {
  return fmt::format(R"(plugins = ['quirky.cpp']
seeds = 2
budget = {{ generations = 10 }}
[[problem]]
{}
[[trainer]]
population = 8
mutation = {{ name = 'quirky', way = {} }}
)",
                     problem, ways);
}

Completed sweep(const Sandbox& box, const std::string& ways, const std::string& options = "") {
  box.write("study.toml", experiment(ways));
  return box.brood("sweep study.toml --out r --json " + options);
}

std::vector<Json> fingerprints(const fs::path& folder) {
  std::vector<Json> found;
  read_results({folder}, [&](const Json& record) { found.push_back(record["fingerprint"]); });
  return found;
}

const std::string train = "brood train --plugin quirky.cpp --problem xor --generations 10 --json ";

}  // namespace

TEST_CASE("a hung trial is killed and named, and slow and ordinary ones finish") {
  const Sandbox& box = fresh_box();
  const Completed done =
      sweep(box, "['sleeps', 'spins', 'slow', 'none']", "--stall-seconds 1 --threads 6");
  CHECK(done.status == 1);
  const Json counts = Json::parse(done.out);
  CHECK(counts["ran"] == 8);
  CHECK(counts["failed"] == 4);
  for (const char* name : {"way=sleeps on xor, seed 1", "way=spins on xor, seed 2"})
    CHECK_THAT(done.err, has_text(std::string(name) +
                                  ": the trial stopped making progress, and was killed, with the "
                                  "plugin quirky.cpp"));

  const Completed alone = box.shell(train + "--mutation quirky:way=spins --stall-seconds 0.2");
  CHECK(alone.status == 1);
  CHECK_THAT(alone.err, has_text("quirky.cpp stopped making progress"));
}

TEST_CASE("a signal ends a sweep whose plugin hangs, and stores no failure") {
  const Sandbox& box = fresh_box();
  box.write("study.toml", experiment(GENERATE("'sleeps'", "'sleeps_early'")));
  CHECK(box.shell(R"(brood sweep study.toml --out r --stall-seconds inf &
                     until [ -e asleep ] || ! kill -0 $!; do sleep 0.05; done; kill $!; wait $!)")
            .status == 130);
  CHECK(box.shell("ls r/*.jsonl").status != 0);
}

TEST_CASE("the time for which a worker is suspended is not held against it") {
  const Sandbox& box = fresh_box();
  box.write("study.toml", experiment("'slow'"));
  const Completed done = box.shell(R"sh(
      brood sweep study.toml --out r --threads 2 --stall-seconds 1 --checkpoint-seconds 1e-9 &
      until ls r/checkpoints/*.checkpoint || ! kill -0 $!; do sleep 0.02; done
      workers=$(cat /proc/$!/task/*/children)
      kill -STOP $workers && sleep 2 && kill -CONT $workers && wait $!)sh");
  CHECK(done.status == 0);
  CHECK_THAT(done.out, has_text("2 ran, 0 reused, 0 failed"));
}

TEST_CASE("what the machine does to a trial is never its result") {
  const Sandbox& box = fresh_box();
  REQUIRE(sweep(box, "'none'").status == 0);
  const std::vector<Json> undisturbed = fingerprints(box / "r");
  for (const char* way : {"'starves_once'", "'killed_once'"}) {
    box.write("trouble", "");
    CHECK(sweep(box, way).status == 0);
    CHECK_FALSE(fs::exists(box / "trouble"));
    CHECK(fingerprints(box / "r") == undisturbed);
  }
  const Completed starved = sweep(box, "'starves'");
  CHECK(starved.status == 1);
  CHECK(Json::parse(starved.out)["failed"] == 0);
  CHECK(Json::parse(starved.out)["missing"] == 2);
  CHECK_THAT(starved.err, has_text("ga on xor, seed 2: the trial ran out of memory"));
}

TEST_CASE("what a plugin prints goes to standard error") {
  const Sandbox& box = fresh_box();
  box.write("chatty", "");
  for (const Completed& done : {sweep(box, "'prints'"), sweep(box, "'slow'", "--dry-run"),
                                box.shell(train + "--mutation quirky:way=prints"),
                                box.brood("list --json --plugin quirky.cpp")}) {
    CHECK(done.status == 0);
    CHECK(Json::accept(done.out));
    CHECK_THAT(done.err, has_text("declaring"));
  }
}

TEST_CASE("a plugin that exits with 0 or crashes fails a single run by name") {
  const Sandbox& box = fresh_box();
  for (const auto& [way, cause] :
       {std::pair("exits", "exit()"), {"exits_at_once", "exit()"}, {"crashes", "crashed"}}) {
    const Completed done = box.shell(train + "--mutation quirky:way=" + way);
    CHECK(done.status == 1);
    CHECK_THAT(done.err, has_text(cause) && has_text("with the plugin quirky.cpp"));
  }
}

TEST_CASE("workers read the piped data that the sweep read") {
  const Sandbox& box = fresh_box();
  std::string rows = "x,y\n";
  for (int i = 0; i < 60; ++i) rows += fmt::format("{},{}\n", i % 13 * 0.3, i * i % 17 * 0.7);
  box.write("rows.csv", rows);
  box.write("file.toml", experiment("'none'", "data = 'rows.csv'"));
  box.write("pipe.toml", experiment("'none'", "data = '/dev/stdin'"));
  CHECK(box.brood("sweep file.toml --out clean").status == 0);
  CHECK(box.shell("cat rows.csv | brood sweep pipe.toml --out r").status == 0);
  CHECK(fingerprints(box / "r") == fingerprints(box / "clean"));
}

TEST_CASE("a program's own components stay on its threads, and its plugins go to workers") {
  static std::atomic<int> calls = 0;
  struct Counted {
    void cross(const Parents& parents, Genes child, Random&) const {
      ++calls;
      std::ranges::copy(parents[0], child.begin());
    }
  };
  const Sandbox& box = fresh_box();
  setenv("XDG_CACHE_HOME", (box / ".cache").c_str(), 1);
  Registry registry = builtin_registry();
  registry.add<Counted>("counted", "");
  const fs::path file = box.write("study.toml", experiment("'crashes'") + R"([[trainer]]
population = 8
crossover = 'counted'
mutation = 'quirky')");

  SweepOptions options{.out = box / "r", .worker_command = {"sh", "-c", "exit 7"}};
  CHECK_THROWS_WITH(run_sweep(file, options, registry), has_text("exit(7) before it was ready"));
  options.worker_command = {"no-such-program"};
  CHECK_THROWS_WITH(run_sweep(file, options, registry), has_text("cannot run no-such-program"));

  options.worker_command = {};
  const SweepResult result = run_sweep(file, options, registry);
  CHECK(result.ran + result.reused == 4);
  CHECK(result.failed == 2);
  CHECK(calls > 0);
}

TEST_CASE("a sweep of a plugin that is killed again and again ends as an undisturbed one") {
  const Sandbox& box = fresh_box();
  std::string text = experiment("'none'", "name = 'sine'");
  box.write("study.toml", text.replace(text.find("generations = 10"), 16, "generations = 1500"));
  REQUIRE(box.brood("sweep study.toml --out clean").status == 0);
  box.shell(R"(for turn in 1 2 3 4; do
                 touch before
                 brood sweep study.toml --out r --threads 2 --checkpoint-seconds 1e-3 &
                 until find r/checkpoints -newer before | grep 'checkpoint$' || ! kill -0 $!; do :; done
                 kill -KILL $!; wait
               done)");
  CHECK(box.brood("sweep study.toml --out r").status == 0);
  CHECK(fingerprints(box / "r") == fingerprints(box / "clean"));
  CHECK(box.shell("find r -name '*.tmp' -o -path 'r/checkpoints/*'").out.empty());
}

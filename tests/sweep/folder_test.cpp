// Where results go, who shares them, and what is refused.
#include <fmt/format.h>

#include "brood/core/json.hpp"
#include "brood/store/line_reader.hpp"
#include "brood/sweep/sweep.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using brood::testing::Completed;
using brood::testing::Sandbox;
namespace fs = std::filesystem;

namespace {

std::string study(const std::string& problem, int seeds = 2) {
  return fmt::format("seeds = {}\nbudget = {{ generations = 2 }}\n[[problem]]\nname = '{}'\n",
                     seeds, problem);
}

Json sweep(const Sandbox& box, const std::string& arguments, const std::string& environment = "") {
  const Completed done = box.shell(environment + " brood sweep --json " + arguments);
  INFO(done.err);
  REQUIRE(done.status == 0);
  return Json::parse(done.out);
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace

TEST_CASE("experiments of one name get a default folder each, and keep it when edited or moved") {
  const Sandbox box;
  for (const char* folder : {"a", "b", "old/b"})
    box.write(folder + std::string("/study.toml"), study("xor"));
  CHECK(sweep(box, "a/study.toml")["out"] == "results/study");
  CHECK(sweep(box, "b/study.toml --dry-run")["done"] == 0);
  CHECK_FALSE(fs::exists(box / "results/b-study"));
  CHECK(sweep(box, "b/study.toml")["out"] == "results/b-study");
  CHECK(sweep(box, "old/b/study.toml")["out"] == "results/b-study-2");

  box.write("b/study.toml", study("xor", 3));
  const Json grown = sweep(box, "./a/../b/study.toml");
  CHECK(grown["out"] == "results/b-study");
  CHECK(grown["reused"] == 2);
  fs::rename(box / "a", box / "renamed");
  CHECK(sweep(box, "renamed/study.toml")["out"] == "results/study");
}

TEST_CASE("a folder that names no experiment is not displaced, and its trials are reused") {
  const Sandbox box;
  box.write("a/study.toml", study("xor"));
  sweep(box, "a/study.toml --out results/study");
  const std::string before = box.read("results/study/study.ndjson");
  CHECK(sweep(box, "a/study.toml --dry-run")["done"] == 2);

  box.write("a/study.toml", study("xor", 3));
  CHECK(sweep(box, "a/study.toml --dry-run")["done"] == 2);
  const Json grown = sweep(box, "a/study.toml");
  CHECK(grown["out"] == "results/a-study");
  CHECK(grown["reused"] == 2);
  CHECK(box.read("results/study/study.ndjson") == before);
  CHECK(sweep(box, "a/study.toml")["out"] == "results/a-study");
}

TEST_CASE("a sweep replaces its own damaged study, but no other file, and leaves no litter") {
  const Sandbox box;
  box.write("study.toml", study("xor"));
  box.write("mine/study.ndjson", "{\"patient\": 1}\n");
  CHECK(box.brood("sweep study.toml --out mine").status == 2);
  CHECK(box.read("mine/study.ndjson") == "{\"patient\": 1}\n");

  sweep(box, "study.toml --out r");
  const std::string whole = box.read("r/study.ndjson");
  box.write("r/study.ndjson", "garbage");
  box.write("r/study.ndjson.0badcafe.tmp", "half");
  box.write("r/notes.tmp", "mine");
  CHECK(sweep(box, "study.toml --out r")["reused"] == 2);
  CHECK(box.read("r/study.ndjson") == whole);
  CHECK(box.shell("ls r/*.tmp").out == "r/notes.tmp\n");
}

TEST_CASE("checkpoints that cannot be written cost one warning") {
  const Sandbox box;
  box.write("study.toml", study("xor", 4));
  box.write("r/checkpoints", "a file where the folder belongs");
  const Completed done = box.brood("sweep study.toml --out r --checkpoint-seconds 1e-9");
  CHECK(done.status == 0);
  CHECK_THAT(done.out, has_text("4 ran, 0 reused, 0 failed"));
  CHECK_THAT(done.err, has_text("cannot write"));
  CHECK(done.err.find("cannot write") == done.err.rfind("cannot write"));
}

TEST_CASE("the tasks of a plain srun divide the sweep, unless --shard says how") {
  const Sandbox box;
  box.write("study.toml", study("xor", 8));
  for (int task = 0; task < 4; ++task) {
    const Json counts = sweep(box, "study.toml --out r",
                              fmt::format("SLURM_STEP_NUM_TASKS=4 SLURM_PROCID={}", task));
    CHECK(counts["ran"] == 2);
    CHECK(counts["missing"] == 6 - 2 * task);
  }
  CHECK(sweep(box, "study.toml --out all --shard 0/1", "SLURM_STEP_NUM_TASKS=4")["ran"] == 8);
}

TEST_CASE("another MPI's launcher is refused with the cause") {
  const Sandbox box;
  box.write("study.toml", study("xor"));
  const Completed done = box.shell(
      "PMI_SIZE=4 PMI_RANK=2 OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self "
      "ASAN_OPTIONS=detect_leaks=0 brood sweep study.toml --out r");
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text("launcher") && has_text("--shard"));
  CHECK_FALSE(fs::exists(box / "r"));
}

TEST_CASE("a stop is heard while a large grid is being listed") {
  const Sandbox box;
  const std::atomic<bool> stop = true;
  const fs::path file =
      box.write("study.toml",
                study("xor", 1) + "[[trainer]]\ninit_range = { min = 1, max = 2, steps = 1e5 }");
  CHECK(run_sweep(file, {.out = box / "r", .stop = &stop}).interrupted);
  CHECK_FALSE(fs::exists(box / "r"));
}

TEST_CASE("an experiment past a limit is refused before it is parsed or expanded") {
  const std::string many = repeated("1,", 9000);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a" + repeated(".a", 100'000) + " = 1", ":1: settings nest more than 32 deep"},
      {"\n[a" + repeated(" . 'a'", 100'000) + "]", ":2: settings nest"},
      {"a = \"\"\"x\"\"\"\"\n\"\\\"\"" + repeated(".a", 100'000) + " = 1", ":2: settings nest"},
      {"a = " + repeated("[{a=", 100'000), ":1: settings nest"},
      {repeated("[[a]]\n", 200'000), "100000 keys and 500000 values at most"},
      {"a = [" + repeated("1,", 1'000'000) + "]", "values at most"},
      {repeated("# comment\n", 500'000), "larger than 4 MB"},
      {study("xor") + "[[trainer]]\npopulation = [" + many + many + "]", "more than 10000 values"},
      {study("xor") + "[[trainer]]\nname = [" + repeated("'ga',", 9000) + "]\npopulation = [" +
           many + "]",
       "more than 4000000 settings"}};
  const Sandbox box;
  for (const auto& [text, cause] : cases)
    CHECK_THROWS_WITH(forecast_sweep(box.write("study.toml", text)), has_text(cause));

  const std::string dots = repeated("a.[", 100);
  const std::string harmless = fmt::format("{}label = '{}' # {}\n", study("xor"), dots, dots);
  CHECK(forecast_sweep(box.write("study.toml", harmless), {.out = box / "r"}).trials == 2);
}

TEST_CASE("stored files that are endless, deep or pipes are refused or passed over") {
  const Sandbox box;
  box.write("study.toml", study("xor"));
  sweep(box, "study.toml --out whole");
  const auto status_after = [&](const std::string& damage) {
    return box.shell("rm -rf r; cp -r whole r; " + damage + "; brood status r");
  };
  box.write("deep", repeated("[", 1'000'000) + '\n');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"truncate -s 1T r/trials-x.jsonl", "trials-x.jsonl:1: this line is longer than 16 MB"},
      {"cp deep r/trials-x.jsonl", "trials-x.jsonl:1: this record is damaged"},
      {"cp deep r/study.ndjson", "study.ndjson:1: damaged"},
      {"rm r/study.ndjson; mkfifo r/study.ndjson", "not a regular file"}};
  for (const auto& [damage, cause] : cases) {
    const Completed refused = status_after(damage);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, has_text(cause));
  }
  CHECK_THAT(status_after("mkfifo r/export.jsonl").out, has_text("2 done"));
}

TEST_CASE("a file that another machine replaces is read again") {
  int reads = 0;
  CHECK(retry_if_stale([&] { return ++reads < 3 ? throw StaleFile("stale") : reads; }) == 3);
  CHECK_THROWS_AS(retry_if_stale([&] { return ++reads > 0 ? throw InputError("other") : 0; }),
                  InputError);
  CHECK(reads == 4);
}

// Sweeps that were stopped, damaged or given more budget, and carry on.
#include <set>

#include "brood/sweep/sweep.hpp"
#include "sweep/whole_sweeps.hpp"

using namespace brood;
using brood::testing::Completed;
using brood::testing::Sandbox;
using namespace brood::testing::sweeps;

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

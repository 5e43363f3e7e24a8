// What `train` must not lose, overwrite or run.

#include "brood/core/json.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

const std::string train = "brood train --problem xor --generations 5 ";
const std::string copy_rows =
    "cp '" BROOD_SOURCE_DIR "/tests/fixtures/sweep-1-plugin/rows.csv' .; ";

void check_refused(const Sandbox& sandbox, const std::string& command, const std::string& cause) {
  CAPTURE(command);
  const Completed done = sandbox.shell(command);
  CHECK(done.status == 2);
  CHECK_THAT(done.err, has_text(cause));
}

TEST_CASE("neither the model nor the checkpoint replaces a file of another kind") {
  const Sandbox sandbox;
  REQUIRE(sandbox.shell(copy_rows + train + "--json --out model.json >record.json").status == 0);
  const std::string before = sandbox.shell("cksum *").out;
  for (const char* file : {"rows.csv", "record.json"}) {
    check_refused(sandbox, train + "--out " + file, "not a model");
    check_refused(sandbox, train + "--checkpoint " + file, "not a checkpoint");
  }
  check_refused(sandbox, train + "--checkpoint model.json", "not a checkpoint");
  check_refused(sandbox, train + "--checkpoint /dev/null", "not a checkpoint");
  check_refused(sandbox, train + "--out new --checkpoint ./new", "in use");
  CHECK(sandbox.shell("cksum *").out == before);

  CHECK(sandbox.shell(train + "--seed 2 --out model.json").status == 0);
  CHECK(sandbox.shell("cksum *").out != before);
}

TEST_CASE("the model is saved although nothing can be printed") {
  const Sandbox sandbox;
  // Descriptor 4 is a pipe that has no reader.
  const Completed closed =
      sandbox.shell("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; " + train + "--out a.json >&4 2>&4");
  CHECK(closed.status == 141);
  const Completed full = sandbox.shell(train + "--out b.json >/dev/full");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, has_text("No space left"));
  CHECK(sandbox.shell("ls").out == "a.json\nb.json\npipe\n");
}

TEST_CASE("the record is printed although the model cannot be saved") {
  const Completed done = Sandbox().shell(train + "--json --out /dev/full");
  CHECK(done.status == 1);
  CHECK(parse_json(done.out, "record")["status"] == "ok");
}

TEST_CASE("a checkpoint that cannot be written is announced, and the run ends as it would have") {
  const Sandbox sandbox;
  sandbox.write("file", "x");
  const Completed done =
      sandbox.shell(train + "--json --checkpoint file/state --checkpoint-seconds 0");
  REQUIRE(done.status == 0);
  CHECK(done.err.find("cannot write a checkpoint") < done.err.find("loss"));
  CHECK(parse_json(done.out, "")["fingerprint"] ==
        parse_json(sandbox.shell(train + "--json").out, "")["fingerprint"]);
}

TEST_CASE("a finished run clears what a killed one left") {
  const Sandbox sandbox;
  sandbox.shell("touch state; echo half | tee state.0a1b2c3d.tmp >model.json.0a1b2c3d.tmp");
  REQUIRE(sandbox.shell(train + "--checkpoint state --out model.json").status == 0);
  CHECK(sandbox.shell("ls").out == "model.json\nstate\n");  // a named checkpoint stays
}

TEST_CASE("a config refuses data that has changed, unless the user means it") {
  const Sandbox sandbox;
  REQUIRE(sandbox.shell(copy_rows + "brood train --data rows.csv --generations 5 --json >r.json")
              .status == 0);
  const std::string repeat = "brood train --config r.json ";
  const Completed same = sandbox.shell(repeat);
  CHECK(same.status == 0);
  CHECK_THAT(same.err, !has_text("brood: "));

  sandbox.shell("echo 1,1.5 >>rows.csv; cp rows.csv more.csv");
  check_refused(sandbox, repeat, "rows.csv has changed");
  CHECK(sandbox.shell(repeat + "--allow-changes").status == 0);
  CHECK(sandbox.shell(repeat + "--data more.csv").status == 0);

  Json as_from_0_1 = parse_json(sandbox.read("r.json"), "");
  as_from_0_1["config"].erase("sources");
  sandbox.write("r.json", dump_json(as_from_0_1));
  CHECK_THAT(sandbox.shell(repeat).err, has_text("did not repeat"));
}

TEST_CASE("a config does not run the code that it names") {
  const Sandbox sandbox;
  sandbox.write("their code.cpp", "#error compiled\n");
  sandbox.write("c.json", R"({"problem": "xor", "plugins": ["their code.cpp"]})");
  check_refused(sandbox, "brood train --config c.json", "add --plugin 'their code.cpp'");
  CHECK(!std::filesystem::exists(sandbox / ".cache"));
  check_refused(sandbox, "brood train --config c.json --plugin their*", "#error compiled");
}

TEST_CASE("a config that is doubtful is refused with the place") {
  const Sandbox sandbox;
  const auto check = [&](const std::string& text, const std::string& cause) {
    sandbox.write("c.json", text);
    check_refused(sandbox, "brood train --config c.json", "c.json: " + cause);
  };
  check(R"({"seed": 2, "problem": {"name": "xor"}, "seed": 1})", "\"seed\" is given twice");
  check(R"({"problem": "xor", "network": {"hidden": null}})", "network.hidden: null");
  check(std::string("\xFF\xFE{\0}\0", 6), "not JSON, as it has NUL bytes; if it is UTF-16");
}

TEST_CASE("what is past a limit is refused with that limit") {
  const Sandbox sandbox;
  sandbox.write("deep.json", std::string(100'000, '['));
  Json wide{{"problem", "xor"}};
  for (int i = 0; i < 2000; ++i) wide["network"][std::to_string(i)] = 1;
  sandbox.write("wide.json", dump_json(wide));
  sandbox.shell("truncate -s 17M large.json");
  check_refused(sandbox, "brood train --config deep.json", "more than 64 deep");
  check_refused(sandbox, "brood train --config wide.json", "more than 1000 settings");
  check_refused(sandbox, "brood train --config large.json", "larger than 16 MB");
  check_refused(sandbox, "brood train --data /dev/zero", "not a regular file");
  check_refused(sandbox, "SLURM_CPUS_PER_TASK=1 " + train + "--threads 1024", "from 1 to 64");
#ifndef __SANITIZE_ADDRESS__  // which reserves terabytes
  check_refused(sandbox, "ulimit -v 1000000; " + train + "--population 5000000", "may use 1.0 GB");
#endif
}

}  // namespace
}  // namespace brood::testing

#include <fmt/format.h>

#include "brood/core/json.hpp"
#include "brood/sdk/registry.hpp"
#include "brood/system/files.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

TEST_CASE("the reference page is current") {
  INFO("regenerate it: scripts/run list --markdown > docs/reference.md");
  const bool current =
      Sandbox().brood("list --markdown").out == read_file(BROOD_SOURCE_DIR "/docs/reference.md");
  CHECK(current);
}

TEST_CASE("the list has every component, with its parameters' defaults and ranges") {
  const Sandbox sandbox;
  const Json all = parse_json(sandbox.brood("list --json").out, "list");
  CHECK(all.size() == builtin_registry().entries().size());
  for (const Json& entry : all) {
    CAPTURE(entry);
    CHECK(!entry.at("summary").get<std::string>().empty());
    for (const Json& parameter : entry.at("parameters"))
      CHECK(!parameter.at("help").get<std::string>().empty());
  }

  const Json bits =
      parse_json(sandbox.brood("list problem xor --json").out, "list").at(0).at("parameters").at(0);
  CHECK(bits.at("name") == "bits");
  CHECK(bits.at("default") == 2);
  CHECK(bits.at("min") == 2);

  CHECK_THAT(sandbox.brood("list elitism").out, has_text("count=") && !has_text("tournament"));
  const Completed misspelt = sandbox.brood("list mutations");
  CHECK(misspelt.status == 2);
  CHECK_THAT(misspelt.err, has_text("did you mean \"mutation\""));
}

TEST_CASE("each scaffold is short, keeps the contract and runs in its experiment") {
  const Sandbox sandbox;
  std::vector<std::string> kinds = kind_names();
  kinds.emplace_back("vector");
  for (const std::string& kind : kinds) {
    CAPTURE(kind);
    REQUIRE(sandbox.brood(fmt::format("new {0} mine --out {0}", kind)).status == 0);
    CHECK(std::stoi(sandbox.shell("grep -cvE '^ *(//|$)' " + kind + "/mine.cpp").out) <=
          (kind == "network" || kind == "vector" ? 40 : 20));
    const Completed used = sandbox.shell(fmt::format(
        "cd {} && brood check mine.cpp && sed -i 's/^seeds.*/seeds = 1/; s/8_000/300/' *.toml && "
        "brood sweep experiment.toml --out results && brood results results | grep -c mine",
        kind));
    INFO(used.out << used.err);
    CHECK(used.status == 0);
  }
}

TEST_CASE("new refuses a name that cannot work, and overwrites nothing") {
  const Sandbox sandbox;
  for (const std::string name : {"uniform", "my-blend", "../up", "''"})
    CHECK(sandbox.brood("new crossover " + name + " --out folder").status == 2);
  CHECK(!std::filesystem::exists(sandbox / "folder"));

  sandbox.write("folder/experiment.toml", "a week's work");
  const Completed refused = sandbox.brood("new crossover mine --out folder");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("experiment.toml exists"));
  CHECK(sandbox.read("folder/experiment.toml") == "a week's work");
  CHECK(!std::filesystem::exists(sandbox / "folder/mine.cpp"));
}

TEST_CASE("check takes a built-in by name, and its exit status says whether a rule is broken") {
  const Sandbox sandbox;
  const Completed kept = sandbox.brood("check weighted:domination=0.7");
  CHECK(kept.status == 0);
  CHECK_THAT(kept.out, has_text("crossover weighted") && has_text("per child"));
  CHECK(sandbox.brood("check crossover weighted:domination=7").status == 2);
  CHECK_THAT(sandbox.brood("check weigthed").err, has_text("did you mean \"weighted\""));

  const Completed broken = sandbox.shell(
      "brood new crossover mine && sed -i 's/1 + reach/1 + drand48()/' mine/mine.cpp && "
      "brood check mine/mine.cpp");
  CHECK(broken.status == 1);
  CHECK_THAT(broken.out, has_text("FAIL  the same key"));
}

}  // namespace
}  // namespace brood::testing

#include "brood/store/records.hpp"

#include <fstream>

#include "brood/core/csv.hpp"
#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/core/random.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using brood::testing::Sandbox;

namespace {

std::string line(const std::string& trial, double loss, const std::string& status = "ok") {
  return record_line({{"format", 2},
                      {"trial", trial},
                      {"status", status},
                      {"label", R"(quotes ","config": and a)"
                                "\nnewline"},
                      {"train", {{"loss", loss}}},
                      {"config", {{"seed", 1}}}}) +
         '\n';
}

}  // namespace

TEST_CASE("what one process appends, another reads whole or in brief") {
  const Sandbox folder;
  Records reader({folder.path()});
  Records writer({folder.path()});
  std::string text = line("a", 0.25);
  text.pop_back();
  writer.append(text);
  CHECK(writer.state("a") == TrialState::ok);
  CHECK(reader.state("a") == TrialState::missing);
  CHECK(reader.refresh());
  CHECK_FALSE(reader.refresh());

  Json expected = Json::parse(text);
  expected.erase("check");
  CHECK(reader.read("a") == expected);
  CHECK(reader.read_brief("a")["train"]["loss"] == 0.25);
  CHECK_FALSE(reader.read_brief("a").contains("config"));
}

TEST_CASE("a trial counts once, and a success outweighs a failure") {
  const Sandbox folder;
  folder.write("trials-1.jsonl", line("a", 1) + line("b", 1, "failed") + line("c", 1));
  folder.write("trials-2.jsonl", line("a", 2) + line("b", 2) + line("c", 2, "failed"));
  Records records({folder.path()});
  CHECK(records.size() == 3);
  CHECK(records.read("a")["train"]["loss"] == 1);
  CHECK(records.read("b")["train"]["loss"] == 2);
  CHECK(records.state("c") == TrialState::ok);
}

TEST_CASE("a file cut off anywhere keeps its whole records") {
  const Sandbox folder;
  const std::string first = line("a", 1);
  const std::string text = first + line("b", 2);
  for (std::size_t size = 0; size <= text.size(); ++size) {
    std::ofstream(folder / "trials-1.jsonl") << text.substr(0, size);
    const std::size_t whole = (size + 1 >= first.size()) + (size + 1 >= text.size());
    REQUIRE(Records({folder.path()}).size() == whole);
  }
}

TEST_CASE("any changed byte of a finished line is reported with its place") {
  const Sandbox folder;
  const std::string first = line("a", 1);
  const std::string second = line("b", 2);
  Random random(1, Purpose::statistics);
  for (std::size_t at = 0; at + 1 < second.size(); ++at) {
    std::string damaged = second;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random.below(255)));
    std::ofstream(folder / "trials-1.jsonl") << first << damaged << line("c", 3);
    REQUIRE_THROWS_WITH(Records({folder.path()}), has_text("trials-1.jsonl:2:"));
  }
}

TEST_CASE("an editor's byte-order mark, line ends and blank lines are no damage") {
  const Sandbox folder;
  std::string first = line("a", 1);
  first.insert(first.size() - 1, "\r");
  folder.write("trials-1.jsonl", "\xEF\xBB\xBF" + first + "\r\n" + line("b", 2));
  Records records({folder.path()});
  CHECK(records.read("a")["train"]["loss"] == 1);
  CHECK(records.read("b")["train"]["loss"] == 2);
}

TEST_CASE("renamed record files are read, and other JSON Lines are not") {
  const Sandbox folder;
  folder.write("from_the_cluster.jsonl", line("a", 1));
  folder.write("exported.jsonl", "{\"trial\":\"b\"}\n");
  CHECK(Records({folder.path()}).size() == 1);
}

TEST_CASE("a record of a newer format is refused by name") {
  const Sandbox folder;
  folder.write("trials-1.jsonl", record_line({{"format", 3}, {"trial", "a"}}) + '\n');
  CHECK_THROWS_WITH(Records({folder.path()}), has_text("newer brood (format 3"));
}

TEST_CASE("text stays text in a CSV cell") {
  CHECK(csv_text("plain") == "plain");
  CHECK(csv_text("a,\"b\"") == "\"a,\"\"b\"\"\"");
  CHECK(csv_text("=1+1") == "'=1+1");
  CHECK(csv_text("-x,y") == "\"'-x,y\"");
}

#include "brood/records/record.hpp"

#include <cmath>
#include <fstream>
#include <limits>

#include "brood/core/error.hpp"
#include "support/catch.hpp"

namespace brood::records {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Record through_text(const Record& record) { return Json::parse(dump_json(record)).get<Record>(); }

Record format_1(const char* text) {
  Json json = Json::parse(text);
  json["format"] = 1;
  return json.get<Record>();
}

}  // namespace

TEST_CASE("A record of a plain vector keeps every value, infinite ones too") {
  Record record{.config = {.problem = parse_spec("sphere"), .seed = UINT64_MAX},
                .family = TrainerFamily::strategy,
                .user_code = {"trainer.mutation"},
                .selection_evaluations = 2.5,
                .train = Scores{{{"loss", -infinity, Direction::lower},
                                 {"crashes", 1e300, Direction::lower},
                                 {"reach", infinity, Direction::higher},
                                 {"tilt", NAN, Direction::none}}}};
  record.curve = {{1, 2}, {0, 0}, {infinity, -4}, {NAN, NAN}, {0, 1}, {{"reach", {3, 4}}}};
  const Json json = record;
  CHECK(json["train"]["loss"] == "-Infinity");
  CHECK(json["directions"]["crashes"] == "lower");
  CHECK_FALSE(json["config"].contains("network"));

  const Record read = through_text(record);
  CHECK(Json(read) == json);
  CHECK(read.config.seed == UINT64_MAX);
  CHECK(read.train.value_or(Scores{}).metrics.at(0).value == -infinity);
  CHECK(read.curve.loss == std::vector{infinity, -4.0});
  CHECK(read.curve.metrics.at("reach") == std::vector{3.0, 4.0});
}

TEST_CASE("A record of 0.1 is read whole, and gains its traits") {
  std::ifstream file(BROOD_SOURCE_DIR
                     "/tests/fixtures/sweep-1/results/trials-1798889647-8f01465d28f409c7.jsonl");
  Json stored;
  file >> stored;
  Json written = stored.get<Record>();
  CHECK(written["family"] == "gradient");
  CHECK(written["directions"] == Json{{"loss", "lower"}, {"r2", "higher"}});
  CHECK(written["user_code"].empty());
  for (const char* added : {"family", "directions", "user_code"}) written.erase(added);
  written["format"] = 1;
  CHECK(written == stored);
}

TEST_CASE("A stored record of format 2 is read whole") {
  Json stored;
  std::ifstream(BROOD_SOURCE_DIR "/tests/fixtures/record_format_2.json") >> stored;
  const auto record = stored.get<Record>();
  CHECK(record.family == TrainerFamily::gradient);
  CHECK(record.data.value_or(DataSummary{}).resampled);
  CHECK(record.test.value_or(Scores{}).guessing.has_value());
  Json written = record;
  written["format"] = 2;
  CHECK(written == stored);
}

TEST_CASE("The user's components and a table's split are worked out for a record of 0.1") {
  const Record record = format_1(R"({"data": {"rows": 200}, "config": {
    "problem": {"name": "table", "split": [50, 20, 30], "test_data": ""},
    "trainer": {"name": "mine", "crossover": {"name": "sbx"}, "mutation": {"name": "sbx"}}}})");
  CHECK(record.family == TrainerFamily::genetic);
  CHECK(record.user_code == std::vector<std::string>{"trainer", "trainer.mutation"});
  const DataSummary data = record.data.value_or(DataSummary{});
  CHECK(data.resampled);
  CHECK(data.splits == std::array<std::size_t, 3>{100, 40, 60});
}

TEST_CASE("A newer or a damaged record is refused") {
  CHECK_THROWS_WITH(Json({{"format", record_format + 1}}).get<Record>(), has_text("newer brood"));
  CHECK_THROWS_AS(format_1(R"({"train": {"loss": "small"}})"), InputError);
}

}  // namespace brood::records

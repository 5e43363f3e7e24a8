#include "brood/store/ranking.hpp"

#include "brood/core/json.hpp"
#include "support/catch.hpp"

namespace brood {
namespace {

records::Record record_of(const std::string& text) {
  Json json = Json::parse(text);
  json["format"] = 1;
  return json.get<records::Record>();
}

Standing standing(const std::vector<std::string>& records) {
  std::vector<TrialScore> scores;
  scores.reserve(records.size());
  for (const std::string& record : records) scores.push_back(score_of(record_of(record)));
  return standing_of(scores);
}

const char* const failure =
    R"({"status": "failed", "evaluations": 0, "config": {"budget": {"evaluations": 1000}}})";

}  // namespace

TEST_CASE("The headline metric is the objective, or else the problem's natural score") {
  const auto path = [](const char* record) { return headline_of(record_of(record)).path(); };
  CHECK(path(R"({"test": {"loss": 1, "accuracy": 1}, "train": {"loss": 1}})") == "test.accuracy");
  CHECK(path(R"({"test": {"loss": 1, "r2": 1}})") == "test.r2");
  CHECK(path(R"({"test": null, "validation": {"loss": 1, "return": 1}})") == "validation.return");
  CHECK(path(R"({"test": {"accuracy": 1, "f1": 1, "objective": "f1"}})") == "test.f1");
  CHECK(path(failure) == "train.loss");
}

TEST_CASE("Validation scores rank configurations, and test scores never do") {
  CHECK(standing({R"({"validation": {"accuracy": 0.9, "loss": 2}, "test": {"accuracy": 0}})"}) <
        standing({R"({"validation": {"accuracy": 0.8, "loss": 1}, "test": {"accuracy": 1}})"}));
  CHECK(standing({R"({"validation": {"accuracy": 0.9, "loss": 1}})"}) <
        standing({R"({"validation": {"accuracy": 0.9, "loss": 2}})"}));
  CHECK(standing({R"({"validation": {"objective": "absolute_error", "absolute_error": 1}})"}) <
        standing({R"({"validation": {"objective": "absolute_error", "absolute_error": 2}})"}));
}

TEST_CASE("With training rows alone, expected evaluations come before the loss") {
  const char* solved = R"({"evaluations": 1000, "solved_at": 100, "train": {"loss": 0.5}})";
  const char* unsolved = R"({"evaluations": 1000, "solved_at": null, "train": {"loss": 0.1}})";
  CHECK(standing({solved, solved, unsolved}).expected_evaluations == Approx(600));
  CHECK(standing({solved, failure}).expected_evaluations == Approx(1100));
  CHECK(standing({solved, unsolved}) < standing({unsolved, unsolved}));
  CHECK(standing({unsolved}) < standing({R"({"evaluations": 10, "train": {"loss": 0.2}})"}));
}

TEST_CASE("Failed trials count against a configuration") {
  const char* good = R"({"validation": {"return": 500, "loss": -500}})";
  const char* poor = R"({"validation": {"return": -200, "loss": 200}})";
  CHECK(standing({poor, poor}) < standing({good, failure}));
  CHECK(standing({good, good, good, good}) < standing({good, good, good, failure}));
  CHECK(standing({good, failure}) < standing({failure, failure}));
}

TEST_CASE("A failure costs its whole budget, in any unit") {
  // It stopped when solved, after a tenth of each budget below.
  const char* solved = R"({"evaluations": 100, "solved_at": 100, "iterations": 9, "steps": 700,
                           "seconds": 0.5, "train": {"loss": 0}})";
  for (const std::string budget :
       {R"("evaluations": 1000)", R"("generations": 99)", R"("epochs": 90)", R"("steps": 7000)",
        R"("seconds": 5)", R"("seconds": 5, "evaluations": 1e6)"}) {
    CAPTURE(budget);
    const std::string failed =
        R"({"status": "failed", "evaluations": 3, "config": {"budget": {)" + budget + "}}}";
    CHECK(standing({solved, failed}).expected_evaluations == Approx(1100));
  }
  const char* unsolved = R"({"evaluations": 1000, "train": {"loss": 0.1}})";
  CHECK(standing({unsolved, unsolved, unsolved}) < standing({solved, failure, failure}));
}

TEST_CASE("A metric is ranked in the direction that its record states") {
  const auto cost = [](double value, const char* direction) {
    const Json record{{"format", 2},
                      {"directions", {{"wear", direction}}},
                      {"validation", {{"objective", "wear"}, {"wear", value}}}};
    return standing_of(score_of(record.get<records::Record>()));
  };
  CHECK(cost(1, "lower") < cost(2, "lower"));
  CHECK(cost(2, "higher") < cost(1, "higher"));
}

TEST_CASE("A loss of minus infinity is the best, and rounding breaks no tie") {
  const char* perfect = R"({"train": {"loss": "-Infinity"}})";
  CHECK(standing({perfect}) < standing({R"({"train": {"loss": -1e300}})"}));
  CHECK(standing({perfect, failure}).train_loss == worst_cost);
  const auto loss = [](const char* value) {
    return std::string(R"({"train": {"loss": )") + value + "}}";
  };
  CHECK(standing({loss("0.1"), loss("0.2")}) == standing({loss("0.15"), loss("0.15")}));
}

TEST_CASE("Equal standings share a rank") {
  const std::vector<Standing> standings = {{2}, {1}, {}, {1}};
  CHECK(ranks_of(standings) == std::vector<double>{3, 1.5, 4, 1.5});
}

}  // namespace brood

#include "brood/report/analysis.hpp"

#include "brood/report/anonymous.hpp"
#include "brood/report/compose.hpp"
#include "brood/report/effects.hpp"
#include "brood/report/figures/palette.hpp"
#include "brood/report/findings.hpp"
#include "brood/report/tidy.hpp"
#include "brood/report/wording.hpp"
#include "brood/report/writers/writers.hpp"
#include "report/records.hpp"
#include "support/catch.hpp"

namespace brood::report {
namespace {

using testing::records_of;
using testing::Runs;

struct Analysed {
  explicit Analysed(const std::vector<Json>& records, const std::vector<StudyInfo>& infos = {},
                    const std::vector<std::string>& focus = {})
      : study(testing::study_of(records, infos)) {
    if (!focus.empty()) study.focus_on(focus);
    anonymise(study);
    analyses = analyse(study);
  }

  const Analysis* operator->() const { return analyses.data(); }
  std::string said() const { return finding(analyses[0]).plain(); }
  std::string verdict() const { return verdicts(analyses, Overall(analyses)).front().plain(); }
  std::string doubts() const {
    std::string all;
    for (const Text& text : cautions(study, analyses)) all += text.plain() + "\n";
    return all;
  }

  Results study;
  std::vector<Analysis> analyses;
};

/// A GA whose accuracy peaks at sigma 0.3, on a grid of sigma and a population that hardly matters.
std::vector<Runs> grid(const std::vector<double>& sigmas, const std::string& stage = "main") {
  std::vector<Runs> all;
  for (const double sigma : sigmas)
    for (const int population : {16, 64, 256})
      all.push_back({.label = "ga mutation=gaussian:sigma=" + brief(sigma) +
                              " population=" + std::to_string(population),
                     .accuracy = 0.9 - std::abs(sigma - 0.3) - (population == 64 ? 0 : 0.02),
                     .method = "ga",
                     .stage = stage,
                     .varied = {{"mutation.sigma", sigma}, {"population", population}}});
  return all;
}

}  // namespace

TEST_CASE("A clear winner is named with its margin and its certainty") {
  const Analysed analysed(records_of({{"mine", 0.9}, {.label = "Adam", .trainer = "adam"}}));
  CHECK_THAT(analysed.said(), has_text("On wine, mine ranks first of 2: test accuracy 0.9") &&
                                  has_text("a gap of 0.") && has_text("p < 0.001, A12 = 1.00") &&
                                  has_text("it beats the runner-up, Adam") &&
                                  !has_text("inconclusive"));
  CHECK(analysed.doubts().empty());
  CHECK(analysed->comparisons[0].p_value == std::ldexp(2, -20));
}

TEST_CASE("Five seeds are inconclusive however large the gap") {
  const Analysed analysed(records_of({{"a", 0.9, 0.01, 5}, {"b", 0.5, 0.01, 5}}));
  CHECK_THAT(analysed.said(), has_text("inconclusive") && !has_text("beats"));
  CHECK_THAT(analysed.doubts(), has_text("Too few seeds") && has_text("fewer than 6"));
}

TEST_CASE("Validation scores choose the leader, even if it then loses on test scores") {
  std::vector<Json> records = records_of({{"overfit", 0.9}, {"sound", 0.8}});
  for (int i = 0; i < 20; ++i) records[i]["test"]["accuracy"] = 0.5;
  CHECK_THAT(Analysed(records).said(),
             has_text("overfit ranks first") && has_text("On test accuracy, it loses to"));
}

TEST_CASE("Every pair is tested, and no method is left out of a table or a figure unnamed") {
  std::vector<Runs> all = grid({0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7});
  for (int i = 0; i < 24; ++i) all.push_back({"rival-" + std::to_string(i) + "x", 0.3 + 0.01 * i});
  const Analysed analysed(records_of(all));
  CHECK(analysed->comparisons.size() == 45 * 44 / 2);
  const Overall overall(analysed.analyses);
  const Document document = compose(analysed.study, analysed.analyses, overall, {});
  for (int i = 0; i < 24; ++i) {
    const std::string name = "rival-" + std::to_string(i) + "x";
    for (const Table* table : blocks_of<Table>(document))
      if (table->id == "overview" || table->id == "ranking-wine")
        CHECK_THAT(latex(*table), has_text("rival-" + std::to_string(i)));
    for (const Figure* figure : blocks_of<Figure>(document))
      if (figure->id.ends_with("-wine")) CHECK_THAT(figure->csv + figure->caption, has_text(name));
  }
}

TEST_CASE("The user's method is tested against every rival, and leads the summary") {
  std::vector<Runs> all;
  for (const char* problem : {"iris", "wine"})
    for (int i = 0; i < 8; ++i)
      all.push_back({.label = "m" + std::to_string(i),
                     .accuracy = 0.9 - 0.05 * i,
                     .problem = problem,
                     .plugin = i == 6});
  const Analysed by_default(records_of(all));
  CHECK(by_default->comparisons.size() == 7);
  CHECK_THAT(by_default.verdict(), has_text("m6 has a mean rank of 7 among 8") &&
                                       has_text("Of 14 comparisons") && has_text("loses 12") &&
                                       has_text("wins 2 (m7 on iris and m7 on wine)"));
  CHECK_THAT(by_default.said(),
             has_text("m6 has rank 7 of 8") && has_text("loses to its best rival, m0"));
  CHECK_THAT(
      leaderboard_text(by_default.analyses[0]),
      has_text("against #7") && has_text("m6 is significantly better than 1 and worse than 6"));
  CHECK_THAT(Analysed(records_of(all), {}, {"m1"}).verdict(),
             has_text("m1 has") && !has_text("m6 has"));
  CHECK_THROWS_WITH(Analysed(records_of(all), {}, {"m11"}), has_text("did you mean"));
}

TEST_CASE("A plugin's problem puts no method in focus, and an operator's name does") {
  std::vector<Json> records = records_of({{"a", 0.9}, {"b", 0.8}});
  for (Json& record : records) {
    record["user_code"] = {"problem"};
    record["config"]["trainer"]["crossover"]["name"] = record["label"] == "a" ? "sbx" : "mine";
  }
  CHECK_FALSE(Analysed(records)->family.has_focus());
  CHECK(Analysed(records, {}, {"mine"})->subject->name == "b");
}

TEST_CASE("Losses at the limit of the genes' precision tie, and small units do not") {
  const auto with_losses = [](double first, double a, double b) {
    std::vector<Json> records = records_of({{"a"}, {"b"}});
    for (int i = 0; i < 40; ++i) {
      testing::train_only(records[i], 0, i < 20 ? a : b);
      records[i]["curve"]["loss"][0] = first;
    }
    return Analysed(records).said();
  };
  CHECK_THAT(with_losses(1, 3e-14, 8e-14), has_text("ties for first") && has_text("ties with"));
  CHECK_THAT(with_losses(1e-12, 3e-14, 8e-14), has_text("beats"));
  CHECK_THAT(with_losses(1e9 + 1, 1e9 + 0.25, 1e9 + 0.5),
             has_text("beats") && has_text("1.0000000005e9"));
}

TEST_CASE("Without test rows nothing is claimed") {
  std::vector<Json> records = records_of({{"a", 0.9}, {"b", 0.5}});
  for (Json& record : records) record["test"] = nullptr;
  const Analysed analysed(records);
  CHECK(analysed->comparisons.empty());
  CHECK_THAT(analysed.said(), !has_text("interval") && !has_text("beats"));
  CHECK_THAT(analysed.doubts(), has_text("No test data"));
}

TEST_CASE("The data's notes and the score of guessing reach the reader") {
  std::vector<Json> records = records_of({{"a", 0.95}});
  for (Json& record : records) {
    record["test"]["guessing"] = 0.96;
    record["improved"] = false;
    record["data"]["notes"] = {"-999 in x looks like a mark for a missing value"};
  }
  const Analysed analysed(records);
  CHECK_THAT(analysed.said(), has_text("scores 0.960"));
  CHECK_THAT(leaderboard_text(analysed.analyses[0]), has_text("guessing scores 0.9600"));
  CHECK_THAT(analysed.doubts(), has_text("-999 in x") && has_text("No better than guessing") &&
                                    has_text("most runs of a returned"));
}

TEST_CASE("A tuned method is reported by its confirmed winner alone") {
  std::vector<Runs> all = grid({0.2, 0.3, 0.4}, "tune");
  Runs winner = all[4];
  winner.stage = "confirm";
  winner.first_seed = 1001;
  winner.accuracy = 0.7;
  all.push_back(winner);
  all.push_back({.label = "adam", .first_seed = 1001, .trainer = "adam", .stage = "confirm"});
  const Analysed analysed(records_of(all));
  REQUIRE(analysed->entries.size() == 2);
  CHECK(analysed->leader().name == "adam");
  CHECK(analysed->searches[1].trials == 180);
  CHECK_THAT(analysed.doubts(), has_text("ga tried 9 configurations in 180 trials, and adam a") &&
                                    !has_text("Not confirmed") && !has_text("edge"));
}

TEST_CASE("A configuration that a race dropped never outranks a finalist") {
  const auto records =
      records_of({{.label = "lucky", .accuracy = 0.9, .seeds = 3, .method = "ga", .stage = "tune"},
                  {.label = "finalist", .method = "ga", .stage = "tune"}});
  const Analysed analysed(records, {{.sampler = "race"}});
  CHECK(analysed->leader().name == "finalist");
  CHECK(analysed->comparisons[0].runs == 3);
  CHECK_THAT(analysed.doubts(), has_text("Not confirmed on fresh seeds"));
}

TEST_CASE("A problem with training rows alone is judged on evaluations to solve") {
  std::vector<Json> records = records_of({{"quick"}, {"thorough"}});
  for (int i = 0; i < 40; ++i)
    testing::train_only(records[i], i < 20 ? 100 : i < 30 ? 500 : 0, i < 20 ? 0.2 : 0.1);
  const Analysed analysed(records);
  CHECK(analysed->comparisons[0].by_speed);
  CHECK_THAT(analysed.said(), has_text("quick ranks first of 2: 20 of 20 runs solved it") &&
                                  has_text("20 of 20 runs solved against 10 of 20"));

  for (Json& record : records) record["solved_at"] = nullptr;
  CHECK_FALSE(Analysed(records)->comparisons[0].by_speed);
  CHECK_THAT(Analysed(records).said(), has_text("thorough ranks first") && has_text("it beats"));
}

TEST_CASE("Two that never solve a problem are compared on their losses, whoever leads") {
  std::vector<Json> records = records_of({{"a"}, {"b"}, {"c"}});
  for (int i = 0; i < 60; ++i) testing::train_only(records[i], i < 20 ? 100 : 0, 0.01 * i);
  CHECK_THAT(comparisons_csv(Analysed(records).analyses),
             has_text("a,b,solved_at,") && has_text("b,c,train.loss,") && !has_text("tie"));
}

TEST_CASE("Failed trials count as the worst, and are flagged") {
  std::vector<Json> records = records_of({{"fragile", 0.9}, {"steady", 0.8}});
  for (int i = 0; i < 15; ++i) testing::fail(records[i], "cannot read /home/ada/data/wine.csv");
  const Analysed analysed(records);
  CHECK(analysed->reported.path() == "test.accuracy");
  CHECK_THAT(analysed.said(),
             has_text("steady ranks first") && has_text("failed against 15 of 20"));
  CHECK_THAT(analysed.doubts(), has_text("15 of 40 trials failed") && has_text("read wine.csv"));

  for (Json& record : records) testing::fail(record);
  CHECK_THAT(Analysed(records).said(), has_text("every trial failed"));
}

TEST_CASE("Missing trials, unequal budgets and a winner at an edge are flagged") {
  const auto records = records_of({{"a"}, {.label = "b", .budget = 5000}});
  CHECK_THAT(Analysed(records, {{"s.toml", "", 60, 20}}).doubts(),
             has_text("20 of the 60 trials that s.toml plans are missing") &&
                 has_text("a run of b had 5,000 evaluations and a run of a had 1,000"));
  CHECK_THAT(Analysed(records_of(grid({0.1, 0.2}))).doubts(),
             has_text("the best ga has mutation.sigma at the upper end of 0.1 to 0.2."));

  const auto ranges = Json::parse(R"({"ga": {"mutation.sigma": {"min": 0.29, "max": 1}}})");
  CHECK_THAT(Analysed(records_of(grid({0.3, 0.6})), {{.ranges = ranges}}).doubts(),
             has_text("at the lower end of 0.29 to 1"));
}

TEST_CASE("Importance finds the setting that matters") {
  const Analysed analysed(records_of(grid({0.1, 0.25, 0.3, 0.6})));
  const Effects effects = effects_of(analysed.analyses[0], analysed->searches[0]);
  REQUIRE(effects.settings.size() == 2);
  CHECK(effects.settings[0].setting == "mutation.sigma");
  CHECK(effects.settings[0].importance > 0.9);
  CHECK(effects.settings[1].importance < 0.1);
  CHECK(effects.settings[1].groups[2].name == "256");
}

TEST_CASE("Four problems cannot show that a method is ahead, nor can one table eight times") {
  std::vector<Runs> all;
  for (int i = 0; i < 8; ++i)
    for (const double accuracy : {0.9, 0.8})
      all.push_back({.label = brief(accuracy),
                     .accuracy = accuracy,
                     .seeds = 3,
                     .problem = "p" + std::to_string(i)});
  std::vector<Json> records = records_of(all);
  CHECK_THAT(Analysed(records).verdict(), has_text("significantly ahead"));
  CHECK_THAT(Analysed({records.begin(), records.begin() + 24}).verdict(),
             has_text("cannot reach significance on fewer than 6") && has_text("p = 0.125"));
  for (Json& record : records)
    record["config"]["problem"].update({{"data", "a.csv"}, {"target", "y"}});
  CHECK_THAT(Analysed(records).verdict(), !has_text("ahead"));
}

TEST_CASE("Across problems, mean ranks use what ran everywhere, and methods keep their colours") {
  std::vector<Runs> all = {{.label = "partial", .accuracy = 0.95, .problem = "p0"}};
  for (int i = 0; i < 8; ++i)
    for (const double accuracy : {0.9, 0.8, 0.7})
      all.push_back({.label = brief(accuracy),
                     .accuracy = accuracy,
                     .seeds = 3,
                     .problem = "p" + std::to_string(i)});
  const Analysed analysed(records_of(all));
  const Overall overall(analysed.analyses);
  REQUIRE(overall.left_out == std::vector<std::string>{"partial"});
  CHECK(overall.friedman.statistic == Approx(16));
  CHECK_THAT(analysed.verdict(), has_text("0.9 has a mean rank of 1 among 3") &&
                                     has_text("significantly ahead of 0.8 and 0.7."));

  const Palette palette(analysed.analyses);
  const auto colour = [&](int problem, int place) {
    return std::string(palette.of(*analysed.analyses[problem].entries[place].configuration).colour);
  };
  CHECK(colour(0, 1) == colour(1, 0));
  CHECK(colour(0, 0) != colour(1, 0));
}

}  // namespace brood::report

#include "brood/data/examples.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <set>

#include "brood/core/json.hpp"
#include "brood/core/random.hpp"
#include "data/tables.hpp"

using namespace brood;
using namespace brood::testing;
using boost::replace_all_copy;

namespace {

using Cells = std::vector<std::vector<std::string>>;
const std::string header = "number,length,colour,note,site,day,kind\n";

/// An id, a number with gaps, a category, free text, a constant, a date and three classes.
Cells specimens() {
  Random random(7, Purpose::data);
  Cells rows;
  for (int i = 0; i < 60; ++i) {
    const int kind = i < 30 ? 0 : i < 50 ? 1 : 2;
    rows.push_back(
        {fmt::to_string(i + 1), i % 9 == 4 ? "NA" : fmt::format("{:.2f}", kind + random.normal()),
         std::vector{"red", "green", "blue"}[random.below(3)], fmt::format("n{}", i), "7",
         fmt::format("2024-03-{}", 10 + random.below(20)), std::vector{"oak", "elm", "ash"}[kind]});
  }
  return rows;
}

std::string csv(const Cells& rows) {
  std::string text;
  for (const auto& row : rows) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

std::string fingerprint(const std::string& text, const std::string& options) {
  const testing::Sandbox box;
  box.write("t.csv", text);
  const auto done = box.brood("train --data t.csv --json --threads 1 " + options);
  INFO(done.err);
  REQUIRE(done.status == 0);
  return parse_json(done.out, "").at("fingerprint");
}

}  // namespace

TEST_CASE("ids, free text and constants are left out, and the user is told") {
  const Examples examples = load(header + csv(specimens()));
  CHECK(summary(examples) == R"({"task": "classification", "rows": 60,
      "inputs": ["length", "colour", "day"], "ignored": ["number", "note", "site"],
      "splits": {"train": 36, "validation": 12, "test": 12}, "resampled": true})"_json);
  CHECK_THAT(examples.describe(), has_text("60 (36 training, 12 validation, 12 test)") &&
                                      has_text("ash (10), elm (20), oak (30)") &&
                                      has_text("number (row id)") && has_text("site (constant)"));
  CHECK(examples.options().target == "kind");
  const Json changed = summary(load(
      header + csv(specimens()), {.target = "2", .ignore = {"Colour", "6"}, .keep = {"number"}}));
  CHECK(changed == R"({"task": "regression", "rows": 53, "inputs": ["number", "kind"],
      "ignored": ["colour", "note", "site", "day"],
      "splits": {"train": 31, "validation": 11, "test": 11}, "resampled": true})"_json);
}

TEST_CASE("a counter is an input when it is the only one, and a sorted measurement always is") {
  std::string alone = "x,y\n";
  std::string sorted = "area,rooms,price\n";
  for (int i = 0; i < 50; ++i) {
    alone += fmt::format("{},{}\n", i, std::sin(i));
    sorted += fmt::format("{},{},{}\n", 1000 + 37 * i, i % 4, std::sin(i));
  }
  CHECK(summary(load(alone))["inputs"] == Json{"x"});
  CHECK(summary(load(sorted))["ignored"].empty());
}

TEST_CASE("the same table saved in any ordinary way trains to the same fingerprint") {
  const std::string body = csv(specimens());
  const std::string text = header + body;
  const std::string options = "--generations 2";
  const std::string expected = fingerprint(text, options);
  const auto quoted = replace_all_copy(replace_all_copy(text, ",", "\",\""), "\n", "\"\n\"");
  for (const std::string& variant :
       {body, replace_all_copy(text, ",", "\t"), replace_all_copy(body, ",", "   "),
        replace_all_copy(replace_all_copy(body, ",", ";"), ".", ","),
        "\xEF\xBB\xBF" + replace_all_copy(text, "\n", "\r\n"), replace_all_copy(text, "\n", "\r"),
        '"' + quoted + '"', "sep=,\nSpecimens of 2024,,,,,,\n,,,,,,\n" + text + ",,,,,,\n",
        replace_all_copy(text, "\n", ",\n\n"), replace_all_copy(text, "oak\n", "oak,\n"),
        replace_all_copy(text, ",", " ,, "), replace_all_copy(text, "NA", "?"),
        replace_all_copy(body, "NA", "")}) {
    INFO(variant.substr(0, 120));
    CHECK(fingerprint(variant, options) == expected);
  }
  CHECK(fingerprint(replace_all_copy(text, "NA", "-999.0"), options + " --missing -999") ==
        expected);
}

TEST_CASE("splits are seeded, disjoint and stratified, and their sizes ignore the seed") {
  std::vector<std::vector<Index>> groups(40);
  std::vector<std::size_t> group_of;
  for (std::size_t group = 0; group < groups.size(); ++group)
    for (std::size_t i = 0; i <= group; ++i) {
      groups[group].push_back(group_of.size());
      group_of.push_back(group);
    }
  const SplitRows first = split_rows(groups, {60, 20, 20}, 1);
  const SplitRows second = split_rows(groups, {60, 20, 20}, 2);
  CHECK(first == split_rows(groups, {60, 20, 20}, 1));
  CHECK(std::set(first[2].begin(), first[2].end()) != std::set(second[2].begin(), second[2].end()));
  std::set<Index> all;
  for (int part = 0; part < 3; ++part) {
    CHECK(first[part].size() == (part == 0 ? 492 : 164));
    CHECK(second[part].size() == first[part].size());
    all.insert(first[part].begin(), first[part].end());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const auto count =
          std::ranges::count(first[part], group, [&](Index row) { return group_of[row]; });
      CHECK((part == 0 ? count > 0 : std::abs(count - 0.2 * groups[group].size()) < 1));
    }
  }
  CHECK(all.size() == group_of.size());
}

TEST_CASE("changing test rows changes no weight") {
  const Cells original = specimens();
  const Examples examples = load(header + csv(original));
  for (const int seed : {1, 2, 3}) {
    Cells changed = original;
    const SplitRows split = split_rows(examples.target().strata, {60, 20, 20}, seed);
    for (const Index row : split[2])
      changed[row] = {"5",
                      "1e6",
                      fmt::format("new{}", row),
                      "same",
                      fmt::to_string(row),
                      "1999-01-01",
                      original[row].back()};
    CHECK(load(header + csv(changed)).nominal_inputs() == examples.nominal_inputs());
    for (const char* trainer : {"--generations 3", "--trainer adam --epochs 3"}) {
      const std::string options = fmt::format("{} --seed {}", trainer, seed);
      CHECK(fingerprint(header + csv(changed), options) ==
            fingerprint(header + csv(original), options));
    }
  }
}

TEST_CASE("a test file is matched by name and takes no part in the fitting") {
  const std::string text = header + csv(specimens());
  const Dataset first =
      load(text, {.test_data = "kind,day,colour,length\nelm,2024-03-11,pink,9\n"}).dataset(4);
  const Dataset second = load(text, {.test_data = text}).dataset(4);
  CHECK(first.count(first.train) == 45);
  CHECK(first.test.targets == std::vector{1.0F});
  CHECK(first.train.inputs == second.train.inputs);
  CHECK(first.encoding == second.encoding);
  CHECK_THROWS_WITH(load(text, {.test_data = "kind,day,colour,length\nfir,2024-03-11,red,9\n"}),
                    has_text("test.csv:2: the class \"fir\""));
}

TEST_CASE("training inputs and targets are standardised, but rare values are not blown up") {
  Random random(3, Purpose::data);
  std::string text;
  for (int i = 0; i < 1000; ++i)
    text += fmt::format("{},{},{}\n", 50 + 9 * random.normal(), i % 200 == 9 ? 1 : 0,
                        1000 * random.normal());
  const Dataset data = load(text).dataset(5);
  REQUIRE(data.inputs == 2);
  double sum = 0;
  double squares = 0;
  double target_squares = 0;
  float largest = 0;
  for (std::size_t row = 0; row < 600; ++row) {
    sum += data.train.inputs[2 * row];
    squares += std::pow(data.train.inputs[2 * row], 2);
    target_squares += std::pow(data.train.targets[row], 2);
    largest = std::max(largest, data.train.inputs[2 * row + 1]);
  }
  CHECK(sum == Approx(0).margin(1e-3));
  CHECK(squares == Approx(600));
  CHECK(target_squares == Approx(600));
  CHECK(data.target_scale == Approx(1000).epsilon(0.1));
  CHECK(largest == Approx(std::sqrt(2)).epsilon(0.02));
}

TEST_CASE("numeric classes are sorted by value and keep their spelling") {
  const Examples examples =
      load("1,10\n2,9\n3,-1\n4,10.0\n5,9\n6,-1\n7,\n", {.task = "classification"});
  CHECK(examples.target().classes == std::vector<std::string>{"-1", "9", "10"});
  CHECK_THAT(examples.describe(), has_text("1 dropped for having no target"));
}

TEST_CASE("a likely sentinel is pointed out") {
  const std::string text = header + csv(specimens());
  CHECK_THAT(load(text).describe(), !has_text("--missing"));
  for (const std::string mark : {"-200", "-999", "9999"})
    CHECK_THAT(load(replace_all_copy(text, "NA", mark)).describe(), has_text("--missing " + mark));
}

TEST_CASE("a table that cannot be learned from is refused with the cause") {
  const std::string text = header + csv(specimens());
  CHECK_THROWS_WITH(load("x,y\n1,a\n2,a\n"),
                    has_text("t.csv:2: the target, column \"y\", has a single class"));
  CHECK_THROWS_WITH(load("x,y\n1,a\n1,b\n1,a\n"), has_text("no column is left"));
  CHECK_THROWS_WITH(load(text, {.target = "knid"}), has_text("did you mean \"kind\""));
  CHECK_THROWS_WITH(load(text, {.target = "8"}), has_text("from 1 to 7"));
  CHECK_THROWS_WITH(load(text, {.target = "note"}), has_text("not classes"));
  CHECK_THROWS_WITH(load(text, {.task = "regression"}), has_text("t.csv:2: column \"kind\""));
  CHECK_THROWS_WITH(load(text, {.split = {60, 30, 20}}), has_text("add up to 100"));
  CHECK_THROWS_WITH(load(text + ",9,,,,,Total\n"), has_text("t.csv:62: this last row"));
  CHECK_THROWS_WITH(load("0;1\n2,5;2\n", {.read = {.missing = {"-200", "0"}}}),
                    has_text("one number or two"));
  std::string wide = "code,y\n";
  for (int i = 0; i < 6000; ++i) wide += fmt::format("c{},{}\n", i % 1200, i % 7);
  CHECK_THROWS_WITH(load(wide), has_text("more than 1000 categories"));
}

TEST_CASE("an objective must fit the task, and only the loss has a gradient") {
  const testing::Sandbox box;
  box.write("t.csv", header + csv(specimens()));
  const auto unfit = box.brood("train --data t.csv --objective absolute_error");
  CHECK(unfit.status == 2);
  CHECK_THAT(unfit.err, has_text("does not fit classification"));
  const auto adam = box.brood("train --data t.csv --objective f1 --trainer adam");
  CHECK(adam.status == 2);
  CHECK_THAT(adam.err, has_text("the objective is f1"));
}

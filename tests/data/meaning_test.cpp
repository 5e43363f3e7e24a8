// What a table's author meant: its precision, its targets, and which rows belong together.

#include <algorithm>
#include <set>

#include "brood/core/random.hpp"
#include "data/tables.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

std::set<float> column_of(const Dataset& data, const Rows& rows, std::size_t input) {
  std::set<float> values;
  for (std::size_t i = input; i < rows.inputs.size(); i += data.inputs)
    values.insert(rows.inputs[i]);
  return values;
}

/// 24 subjects with 2 to 6 rows each, whose score is their own.
std::string subjects(bool scores_are_own = true) {
  Random random(1, Purpose::data);
  std::string text = "subject,height,score\n";
  for (int subject = 0; subject < 24; ++subject) {
    const float own = scores_are_own ? 10 * random.normal() : 0;
    for (int i = 0; i < 2 + subject % 5; ++i)
      text += fmt::format("S{},{},{:.1f}\n", subject, 150 + 2 * subject, own + random.normal());
  }
  return text;
}

std::string walk(float memory) {
  Random random(2, Purpose::data);
  float level = 0;
  return table_of("day,level", 100, [&](int i) {
    level = memory * level + random.normal();
    return fmt::format("2024-{:03},{:.1f}", i + 1, level);
  });
}

}  // namespace

TEST_CASE("large values that lie close together stay apart, as inputs and as targets") {
  const auto with_offset = [](double offset) {
    return load(table_of("t,y", 100,
                         [&](int i) {
                           return fmt::format("{:.1f},{:.1f}", offset + i + 0.5,
                                              offset + i * 37 % 100 + 0.5);
                         }))
        .dataset(2);
  };
  const Dataset near_zero = with_offset(0);
  for (const double offset : {1.7e9, -1e14}) {
    const Dataset far = with_offset(offset);
    for (std::size_t i = 0; i < 60; ++i) {
      CHECK(far.train.inputs[i] == Approx(near_zero.train.inputs[i]).margin(1e-6));
      CHECK(far.train.targets[i] == Approx(near_zero.train.targets[i]).margin(1e-6));
    }
  }
  const Dataset times = load(table_of("t,y", 50, [](int i) {
                          return fmt::format("2026-03-01T12:00:00.{:03},{}", i, i * 0.5);
                        })).dataset(1);
  CHECK(column_of(times, times.train, 0).size() == 30);
  const Examples ids = load(table_of("id,x,y", 50, [](int i) {
    return fmt::format("{},{},{}", 3678530001 + i % 5 * 1000000000LL + i, i % 7, i % 2);
  }));
  CHECK(summary(ids)["ignored"] == Json{"id"});
}

TEST_CASE("an ordinary table keeps the bits and the trials that it had in 0.1") {
  const auto with = [](const std::string& cell) {
    return load(table_of("x,t,y", 30,
                         [&](int i) {
                           return fmt::format("{}.1,{},{}", i * i,
                                              i == 3 ? cell : std::to_string(i % 4), i % 2);
                         }),
                {.split = {100, 0, 0}});
  };
  // 0.1 rounded each value to a float first.
  const Examples ordinary = with("999.999");
  const Feature x = encoding_from_json(ordinary.dataset(1).encoding).features[0];
  const Dataset data = ordinary.dataset(1);
  CHECK(column_of(data, data.train, 0)
            .contains((841.1F - static_cast<float>(x.center)) / static_cast<float>(x.scale)));
  CHECK(ordinary.revision() == 1);
  CHECK(with("999.9991").revision() == 2);
  CHECK(with("16777217").revision() == 2);
  CHECK(load(walk(0)).revision() == 2);
  CHECK(load("x,y\n1,caf\u00E9\n2,cafe\u0301\n3,tea\n").revision() == 2);
}

TEST_CASE("several targets are standardised one by one, and none is an input") {
  const std::string text = table_of("a,sum,b,\"gap, signed\"", 50, [](int i) {
    return fmt::format("{},{},{},{}", i % 7, i == 9 ? "" : std::to_string(1000 * (i % 7 + i % 5)),
                       i % 5, i % 7 - i % 5);
  });
  const Examples examples = load(text, {.target = "4, Sum"});
  CHECK(summary(examples)["inputs"] == Json{"a", "b"});
  CHECK(summary(examples)["rows"] == 49);
  const Dataset data = examples.dataset(1);
  REQUIRE(data.outputs == 2);
  for (const std::size_t output : {0, 1}) {
    double squares = 0;
    for (std::size_t i = output; i < data.train.targets.size(); i += 2)
      squares += std::pow(data.train.targets[i], 2);
    CHECK(squares == Approx(data.count(data.train)));
  }
  CHECK(load(text, {.target = "gap, signed"}).target().columns.size() == 1);
  CHECK_THROWS_WITH(load(text, {.target = "sum,2"}), has_text("twice"));
  CHECK_THROWS_WITH(load(subjects(), {.target = "subject,score"}), has_text("a model of its own"));
}

TEST_CASE("a name matches itself however it is typed") {
  const std::string text = "# rooms,\"caf\u00E9 \",price\n1,2,3.5\n2,5,4.5\n4,1,9.5\n";
  for (const char* name : {"# rooms", "rooms", "caf\u00E9 ", "CAFE\u0301"})
    CHECK(load(text, {.target = name}).target().columns[0].position ==
          (name[0] == '#' || name[0] == 'r' ? 0 : 1));
}

TEST_CASE("a group's rows stay in one split under every seed") {
  const auto shared_heights = [](const Dataset& data) {
    const std::set<float> trained = column_of(data, data.train, 0);
    std::set<float> held = column_of(data, data.validation, 0);
    held.merge(column_of(data, data.test, 0));
    return std::ranges::count_if(held, [&](float height) { return trained.contains(height); });
  };
  const Examples grouped = load(subjects(), {.group = "subject"});
  std::set<std::size_t> sizes;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Dataset data = grouped.dataset(seed);
    CHECK(shared_heights(data) == 0);
    CHECK(column_of(data, data.test, 0).size() == 5);
    CHECK(data.count(data.train) + data.count(data.validation) + data.count(data.test) == 94);
    sizes.insert(data.count(data.train));
  }
  CHECK(sizes.size() > 1);
  CHECK(summary(grouped)["inputs"] == Json{"height"});
  CHECK(summary(grouped)["groups"] == R"({"train": 14, "validation": 5, "test": 5})"_json);
  CHECK(shared_heights(load(subjects(), {.ignore = {"subject"}}).dataset(1)) > 5);
  CHECK_THROWS_WITH(
      load(table_of("g,x,y", 30, [](int i) { return fmt::format("{},{}.5,{}.5", i % 2, i, i); }),
           {.group = "g"}),
      has_text("too few groups"));
}

TEST_CASE("an ordered split holds out the last rows") {
  const Examples examples = load(walk(1), {.ordered = true});
  const Dataset data = examples.dataset(7);
  CHECK(data.count(data.test) == 20);
  CHECK(std::ranges::max(data.train.inputs) < std::ranges::min(data.validation.inputs));
  CHECK(std::ranges::max(data.validation.inputs) < std::ranges::min(data.test.inputs));
  CHECK(data.test.inputs == examples.dataset(8).test.inputs);
  CHECK(summary(examples)["resampled"] == false);
  const std::string sorted =
      table_of("x,y", 30, [](int i) { return fmt::format("{}.5,{}", i, i < 20 ? "a" : "b"); });
  CHECK_THAT(load(sorted, {.ordered = true}).describe(),
             has_text("No training row has the class b"));
}

TEST_CASE("rows that look grouped or in time order get a note, and others none") {
  CHECK_THAT(load(subjects()).dataset(1).notes.at(0), has_text("--group subject"));
  CHECK_THAT(load(walk(1)).dataset(1).notes.at(0), has_text("--ordered"));
  Random random(3, Purpose::data);
  const std::string by_class = table_of("dose,code,fold,y", 90, [&](int i) {
    return fmt::format("{},{}-{}X,{},{}", i / 9, 1000 + 97 * i, static_cast<char>('A' + i % 26),
                       i == 5 ? 99 : random.below(45), i / 30);
  });
  for (const Examples& clean : {load(subjects(false)), load(walk(0)), load(by_class),
                                load(subjects(), {.group = "1"}), load(walk(1), {.ordered = true})})
    CHECK(clean.dataset(1).notes.empty());
  CHECK_THAT(
      load(table_of("w,x,y", 30, [](int i) { return fmt::format("{} kg,{},{}", i, i % 5, i % 2); }))
          .describe(),
      has_text("bare numbers"));
}

TEST_CASE("a file too small to split is not split") {
  const Examples examples = load("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
  CHECK(examples.sizes() == std::array<std::size_t, 3>{4, 0, 0});
  CHECK(examples.options().split == std::vector<double>{100, 0, 0});
  CHECK_THAT(examples.describe(), has_text("too few to split"));
  CHECK(load("a,y\n0,0\n1,1\n2,1\n3,0\n", {.split = {50, 0, 50}}).sizes()[2] == 2);
}

TEST_CASE("the record gives the score of guessing, the notes and each seed's rows") {
  const Sandbox box;
  // The commonest class of the training rows is the rarer one among the last rows.
  box.write("t.csv", table_of("x,y", 100, [](int i) {
              return fmt::format("{},{}", i % 10 == 0 ? -999 : i % 7,
                                 (i % 4 == 0) == (i < 80) ? "b" : "a");
            }));
  box.write("s.csv", subjects());
  const Json record =
      parse_json(box.brood("train --data t.csv --ordered --generations 1 --json").out, "");
  CHECK(record["train"]["guessing"] == 0.75);
  CHECK(record["test"]["guessing"] == 0.25);
  CHECK_THAT(record["data"]["notes"][0], has_text("-999"));
  for (int seed = 1; seed <= 4; ++seed)
    for (const char* trainer : {"ga --generations 2", "adam --epochs 2"}) {
      const Json grouped = parse_json(
          box.brood(fmt::format("train --data s.csv --group subject --json --seed {} --trainer {}",
                                seed, trainer))
              .out,
          "");
      CHECK(grouped["status"] == "ok");
      if (trainer[0] == 'a') CHECK(grouped["evaluations"] == 6);
    }
}

TEST_CASE("an adopted encoding reads and scales a file as the model's own was") {
  const Sandbox box;
  const std::string first = table_of("x,soil,kind", 30, [](int i) {
    return fmt::format("{}.5,{},{}", i, i % 3 == 0 ? "clay" : "sand", i % 2 == 0 ? "elm" : "oak");
  });
  const Encoding encoding = encoding_from_json(load(first).dataset(1).encoding);
  const auto adopt = [&](const std::string& text, ExampleOptions options = {}) {
    options.data = box.write("new.csv", text);
    return Examples(options, encoding).dataset(9);
  };
  const Dataset data = adopt("kind,more,soil,x\noak,1,sand,1000\n");
  CHECK(data.encoding == encoding_to_json(encoding));
  CHECK(data.train.targets == std::vector{1.0F});
  CHECK(data.train.inputs[0] ==
        Approx((1000 - encoding.features[0].center) / encoding.features[0].scale));
  CHECK_THROWS_WITH(adopt("kind,x\noak,1\n"), has_text("no column \"soil\""));
  CHECK_THROWS_WITH(adopt("kind,soil,x\nfir,sand,1\n"), has_text("the class \"fir\""));
  CHECK_THROWS_WITH(adopt(first, {.target = "soil"}), has_text("the model predicts \"kind\""));
}

#include "brood/model/model.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/core/random.hpp"
#include "brood/model/onnx.hpp"
#include "brood/system/files.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;

namespace {

const std::string fixture = BROOD_SOURCE_DIR "/tests/fixtures/model_format_1.json";
using Cells = std::vector<std::vector<std::string>>;

Cells cells_of(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, boost::trim_copy(text), boost::is_any_of("\n"));
  Cells rows(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i)
    boost::split(rows[i], lines[i], boost::is_any_of(","));
  return rows;
}

std::string trees(std::uint64_t seed) {
  Random random(seed, Purpose::data);
  std::string text = "kind,soil,girth,height\n";
  for (int i = 0; i < 80; ++i) {
    const int kind = random.below(3);
    const float girth = 100 + 20 * (kind + random.normal());
    text +=
        fmt::format("{},{},{},{:.1f}\n", std::vector{"oak", "elm", "ash"}[kind],
                    random.chance(0.3F * kind) ? "clay" : "sand",
                    i % 8 == 0 ? "-1" : fmt::to_string(girth), girth * 9 + 50 * random.normal());
  }
  return text;
}

/// Trains on one file, and returns the record and the predictions for the test file.
std::pair<Json, Cells> train_and_predict(const std::string& target) {
  const testing::Sandbox box;
  box.write("train.csv", trees(1));
  box.write("test.csv", trees(2));
  const auto trained = box.brood(
      "train --data train.csv --test-data test.csv --missing -1 --trainer adam "
      "--epochs 30 --json --out m.json --target " +
      target);
  REQUIRE(trained.status == 0);
  return {parse_json(trained.out, ""), cells_of(box.brood("predict m.json --data test.csv").out)};
}

testing::Completed apply_fixture(const std::string& rows) {
  const testing::Sandbox box;
  box.write("new.csv", rows);
  return box.brood(fmt::format("predict '{}' --data new.csv", fixture));
}

}  // namespace

TEST_CASE("a saved classifier reproduces its score in a new process") {
  const auto [record, predicted] = train_and_predict("kind");
  const Cells truth = cells_of(trees(2));
  REQUIRE(predicted.size() == truth.size());
  const std::vector<std::string> names{"prediction", "p_ash", "p_elm", "p_oak"};
  CHECK(predicted[0] == names);
  double right = 0;
  double loss = 0;
  for (std::size_t row = 1; row < truth.size(); ++row) {
    right += predicted[row][0] == truth[row][0];
    loss -= std::log(
        std::stod(predicted[row][std::ranges::find(names, "p_" + truth[row][0]) - names.begin()]));
  }
  CHECK(right / 80 == Approx(record["test"]["accuracy"].get<double>()));
  CHECK(loss / 80 == Approx(record["test"]["loss"].get<double>()));
}

TEST_CASE("a saved regression answers in the user's units") {
  const auto [record, predicted] = train_and_predict("height");
  const Cells truth = cells_of(trees(2));
  REQUIRE(predicted.size() == truth.size());
  double squares = 0;
  for (std::size_t row = 1; row < truth.size(); ++row)
    squares += std::pow(std::stod(predicted[row][0]) - std::stod(truth[row][3]), 2);
  CHECK(squares / 80 / 2 == Approx(record["test"]["loss"].get<double>()));
}

TEST_CASE("a model of format 1 opens and gives what its weights say") {
  // With g = (girth - 100) / 20, its logits are relu(g + clay) for elm and relu(2 * missing - g)
  // for oak.
  const auto done = apply_fixture("girth,remark,soil\n140,x,clay\n80,y,sand\n-1,z,peat\n");
  const Cells rows = cells_of(done.out);
  REQUIRE(rows.size() == 4);
  const std::vector<double> margins{3, -1, -2};
  for (std::size_t i = 0; i < margins.size(); ++i) {
    CHECK(rows[i + 1][0] == (margins[i] > 0 ? "elm" : "oak"));
    CHECK(std::stod(rows[i + 1][1]) == Approx(1 / (1 + std::exp(-margins[i]))));
  }
  CHECK_THAT(done.err, has_text("new.csv:4: column \"soil\" has \"peat\""));
}

TEST_CASE("predict finds its columns by name, or by position without a header") {
  const std::string expected = apply_fixture("kind,soil,girth\noak,clay,110.5\n").out;
  CHECK(cells_of(expected).size() == 2);
  for (const char* rows : {"Girth;Soil\r\n110,5;CLAY\r\n", "oak,clay,110.5\n", "clay 110.5",
                           ",clay,110.5\n", "New trees\nsoil,girth,kind\nclay,110.5,\n"})
    CHECK(apply_fixture(rows).out == expected);
  for (const auto& [rows, cause] : {std::pair("kind,girth\noak,1\n", "no column \"soil\""),
                                    {"soil,girth\nclay,wide\n", "new.csv:2: column \"girth\""},
                                    {"1,2,3,4,5\n", "has 5 where 3"}}) {
    const auto done = apply_fixture(rows);
    CHECK(done.status == 2);
    CHECK(done.out.empty());
    CHECK_THAT(done.err, has_text(cause));
  }
}

TEST_CASE("a model without an encoding takes raw inputs and keeps every bit of its weights") {
  const testing::Sandbox box;
  const Layout layout(2, {}, 2, Activation::tanh, Activation::linear);
  const std::vector<float> weights{1, 2, 3, 0.1F, -1e-40F, 0.5F};
  save_model(box / "m.json", layout, weights, "", {});
  CHECK(load_model(box / "m.json").weights == weights);
  box.write("a.csv", "10,1\n");
  box.write("b.csv", "x2,x1\n1,10\n");
  for (const std::string name : {"a.csv", "b.csv"})
    CHECK(box.brood("predict m.json --data " + name).out == "prediction1,prediction2\n15,1.5\n");
}

TEST_CASE("labels come back as they were, unless a spreadsheet would run them") {
  const testing::Sandbox box;
  const Encoding encoding{{{"x"}}, 2, false, {}, "y", 1, {"-1", "=SUM(A1)", "a,b"}};
  save_model(box / "m.json", Layout(1, {}, 3, Activation::tanh, Activation::softmax),
             std::vector<float>{-1, 0, 0, 1, 1, 0}, encoding_to_json(encoding), {});
  box.write("a.csv", "-5\n0\n5\n");
  CHECK_THAT(box.brood("predict m.json --data a.csv").out,
             has_text("\n-1,") && has_text("\n'=SUM(A1),") && has_text("\n\"a,b\","));
}

TEST_CASE("a damaged or newer model is refused, and one that is only laid out anew is not") {
  const testing::Sandbox box;
  const std::string text = read_file(fixture);
  const auto load = [&](const std::string& content) {
    return load_model(box.write("m.json", content));
  };
  const Json document = parse_json(text, "");
  CHECK(load(dump_json(document, 3)).weights.size() == 16);
  const auto with = [&](const char* pointer, const Json& value) {
    Json changed = document;
    changed[Json::json_pointer(pointer)] = value;
    return dump_json(changed);
  };
  CHECK_THROWS_WITH(load(with("/format", 2)), has_text("newer brood (format 2"));
  for (const std::string& damaged :
       {text.substr(0, text.size() / 2), with("/layers/0/weights/1", 0.25), with("/layers", 3),
        with("/encoding/inputs/1/center", 99), with("/checksum", nullptr), std::string("[]"),
        std::string()}) {
    CHECK_THROWS_AS(load(damaged), InputError);
    CHECK_THROWS_WITH(load(damaged), has_text("m.json") && has_text("damaged"));
  }
}

TEST_CASE("export writes ONNX with the categories in its metadata, or says what is missing") {
  const testing::Sandbox box;
  box.write("m.json", read_file(fixture));
  const auto done = box.brood("export m.json --onnx m.onnx");
  CHECK(done.status == (can_export_onnx() ? 0 : 1));
  if (can_export_onnx())
    CHECK_THAT(box.read("m.onnx"), has_text(R"({"soil":["clay","sand"]})") && has_text("Softmax"));
  else
    CHECK_THAT(done.err, has_text("libonnx-dev"));
  CHECK(box.brood("export m.json --onnx ./m.json").status == 2);
  CHECK(box.read("m.json") == read_file(fixture));
}

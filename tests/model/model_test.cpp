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
  Encoding encoding = plain_encoding(1, 0, 1, 3);
  encoding.targets[0].categories = {"-1", "=SUM(A1)", "a,b"};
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
  CHECK_THROWS_WITH(load(with("/format", 3)), has_text("newer brood (format 3"));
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

TEST_CASE("a model of format 2 opens and gives what its weights say") {
  // Its outputs are its two inputs: t - 1700000000.25, and the days since 1970-01-01.
  const testing::Sandbox box;
  box.write("new.csv", "t;day\n1.700.000.001,5;01/03/1970\n");
  CHECK(
      box.brood("predict '" BROOD_SOURCE_DIR "/tests/fixtures/model_format_2.json' --data new.csv")
          .out == "prediction_end,prediction_days\n1800000001.25,2\n");
  const Model model = load_model(BROOD_SOURCE_DIR "/tests/fixtures/model_format_2.json");
  CHECK(model.population.losses == std::vector<double>{0.5, INFINITY});
}

TEST_CASE("a row is read as the training rows were, whatever rows stand beside it") {
  const testing::Sandbox box;
  std::string text = "price;area;day;y\n";
  for (int i = 0; i < 40; ++i)
    text += fmt::format("{}.{}00;{},5;03/{:02}/2024;{}\n", 1 + i % 3, i % 10, i, 1 + i % 28, i * i);
  box.write("t.csv", text);
  REQUIRE(box.brood("train --data t.csv --trainer adam --epochs 3 --out m.json").status == 0);
  const auto predict = [&](const std::string& rows, const std::string& options = "") {
    box.write("new.csv", "price;area;day\n" + rows);
    const auto done = box.brood("predict m.json --data new.csv " + options);
    return done.status == 0 ? cells_of(done.out)[1][0] : done.err;
  };
  const std::string expected = predict("2500;50;2024-03-04\n");
  CHECK(predict("2.500;50;03/04/2024\n") == expected);
  CHECK(predict("2.500;50;03/04/2024\n300;50,5;03/25/2024\n") == expected);
  CHECK(predict("2500.0;50;2024-03-04\n300;50.5;25/03/2024\n") == expected);
  CHECK(predict("2.500;50;03/04/2024\n", "--decimal point") != expected);
  CHECK_THAT(predict("2.500;50;2024-03-04\n300;50.5;2024-03-04\n"),
             has_text("new.csv:2: the point"));
  CHECK_THAT(predict("2500;50;03/04/2024\n300;50;25/03/2024\n"), has_text("--date-order"));
  CHECK_THAT(predict("2500;1.250;2024-03-04\n"), has_text("marked no thousands"));
  // In a file of one column, no separator shows that a comma is not one.
  REQUIRE(box.brood("train --data t.csv --ignore price,day --generations 1 --out m.json").status ==
          0);
  box.write("a.csv", "2,5\n");
  box.write("b.csv", "area,y\n2.5,0\n");
  CHECK(cells_of(box.brood("predict m.json --data a.csv").out).at(1) ==
        cells_of(box.brood("predict m.json --data b.csv").out).at(1));
}

TEST_CASE("predict finds odd names, and absent LIBSVM features are zeros") {
  const testing::Sandbox box;
  const auto predict = [&](const std::vector<std::string>& names, const std::string& rows) {
    Encoding encoding = plain_encoding(2);
    encoding.has_header = true;
    for (const int i : {0, 1}) encoding.features[i].name = names[i];
    save_model(box / "m.json", Layout(2, {}, 1, Activation::tanh, Activation::linear),
               std::vector<float>{10, 1, 0}, encoding_to_json(encoding), {});
    box.write("new.csv", rows);
    return box.brood("predict m.json --data new.csv").out;
  };
  CHECK(predict({"rooms", "area"}, "area,# rooms\n1,2\n") == "prediction\n21\n");
  CHECK(predict({"400", "410"}, "410,400\n1,2\n") == "prediction\n21\n");
  CHECK(predict({"x1", "x7"}, "0 1:2.5\n1:3\n") == "prediction\n25\n30\n");
  CHECK(predict({"rooms", "area"}, "0 1:2.5 2:1\n").empty());
}

TEST_CASE("models of the built-in problems take and give the problems' own units") {
  const testing::Sandbox box;
  const auto answers = [&](const std::string& training, const std::string& rows) {
    REQUIRE(box.brood("train --out m.json --threads 1 " + training).status == 0);
    box.write("new.csv", rows);
    std::vector<double> values;
    for (const auto& row : cells_of(box.brood("predict m.json --data new.csv").out))
      if (row[0] != "prediction") values.push_back(std::stod(row[0]));
    return values;
  };
  CHECK(answers("--problem xor --trainer adam --epochs 2000 --stop-when-solved",
                "x1,x2\n0,0\n0,1\n1,0\n1,1\n") == std::vector<double>{0, 1, 1, 0});
  CHECK(answers("--problem multiplication --trainer adam --epochs 20000 --stop-when-solved",
                "7,8\n3,4\n9,9\n") == std::vector<double>{56, 12, 81});
  const std::vector<double> sines =
      answers("--problem sine --trainer adam --epochs 1000", "-1.0\n2.5\n");
  CHECK(sines.at(0) == Approx(std::sin(-1)).margin(0.1));
  CHECK(sines.at(1) == Approx(std::sin(2.5)).margin(0.1));
}

TEST_CASE("a plain vector and a population come back bit for bit, and predict refuses the vector") {
  const testing::Sandbox box;
  Layout layout;
  layout.layers = {{1, 1}};
  layout.is_network = false;
  const std::vector<float> genes{0.1F, -3e-30F};
  save_model(box / "m.json", layout, genes, "", {},
             {{genes, {1, NAN}, {2, 3}}, {0.1, 0, -std::numeric_limits<double>::infinity()}});
  const Model model = load_model(box / "m.json");
  CHECK_FALSE(model.layout.is_network);
  CHECK(model.layout.size() == 2);
  CHECK(model.weights == genes);
  CHECK(model.population.genes == std::vector<std::vector<float>>{genes, {2, 3}});
  CHECK(model.population.losses ==
        std::vector<double>{0.1, -std::numeric_limits<double>::infinity()});
  CHECK_THAT(box.brood("predict m.json --data m.json").err, has_text("a plain vector"));
  CHECK_THAT(box.brood("export m.json --onnx m.onnx").err, has_text("a plain vector"));
  box.write("m.json", boost::replace_first_copy(box.read("m.json"), "[2.0,3.0]", "[2.0,4.0]"));
  CHECK_THROWS_WITH(load_model(box / "m.json"), has_text("checksum"));
}

TEST_CASE("a model holds no folder, and no output replaces another kind of file") {
  const testing::Sandbox box;
  std::filesystem::create_directory(box / "private");
  const std::string text = boost::replace_first_copy(trees(1), "height", "mg/l");
  box.write("private/t.csv", text);
  REQUIRE(box.brood("train --data private/t.csv --test-data \"$PWD/private/t.csv\" --generations 1 "
                    "--out m.json")
              .status == 0);
  CHECK_THAT(box.read("m.json"), !has_text("private") && !has_text(box.path()) &&
                                     has_text("\"data\":\"t.csv\"") &&
                                     has_text("\"target\":\"mg/l\""));
  CHECK(box.brood("export m.json --onnx private/t.csv").status != 0);
  CHECK(box.brood("predict m.json --data private/t.csv >> private/t.csv").status == 2);
  CHECK(box.read("private/t.csv") == text);
  if (can_export_onnx())
    CHECK(box.shell("brood export m.json --onnx m.onnx && brood export m.json --onnx m.onnx")
              .status == 0);
}

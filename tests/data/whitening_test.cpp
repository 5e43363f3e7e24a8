#include "brood/data/whitening.hpp"

#include "brood/core/random.hpp"
#include "brood/core/vectors.hpp"
#include "data/tables.hpp"
#include "support/each_simd.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

/// Each input is `shared` times one number of its row, plus noise of variance 1. So the variance
/// along (1, 1, ...) is 1 + inputs * shared^2, and along every other axis 1.
std::vector<float> correlated_rows(std::size_t rows, std::size_t inputs, float shared) {
  Random random(1, Purpose::data);
  std::vector<float> values(rows * inputs);
  random.fill_normal(values);
  for (std::size_t row = 0; row < rows; ++row)
    for (const float common = shared * random.normal();
         float& value : std::span(values).subspan(row * inputs, inputs))
      value += common;
  return values;
}

std::vector<float> mapped(const Whitening& whitening, std::vector<float> values,
                          std::size_t inputs) {
  std::vector<float*> rows;
  for (std::size_t at = 0; at < values.size(); at += inputs) rows.push_back(&values[at]);
  whitening.apply(rows);
  return values;
}

std::string wide_table(int rows, std::size_t inputs) {
  const std::vector<float> values = correlated_rows(rows, inputs, 1);
  return table_of("", rows, [&](int i) {
    const auto row = std::span(values).subspan(i * inputs, inputs);
    return fmt::format("{:.2f},{}", fmt::join(row, ","), row[0] > row[1] ? "up" : "down");
  });
}

}  // namespace

TEST_CASE("whitening takes a standard deviation s to s^0.6, keeps the total, and can be undone") {
  for (const std::size_t inputs : {20, 130}) {
    CAPTURE(inputs);
    const std::vector<float> rows = correlated_rows(2000, inputs, 2);
    const Whitening whitening = fit_whitening(rows, inputs);
    std::vector<float> probes(2 * inputs);
    std::fill_n(probes.begin(), inputs, 1 / std::sqrt(static_cast<float>(inputs)));
    probes[inputs] = std::sqrt(0.5F), probes[inputs + 1] = -std::sqrt(0.5F);
    probes = mapped(whitening, probes, inputs);
    const ConstGenes strong = ConstGenes(probes).first(inputs),
                     weak = ConstGenes(probes).last(inputs);
    CHECK(std::sqrt(dot(strong, strong) / dot(weak, weak)) ==
          Approx(std::pow(1 + 4.0 * inputs, -0.2)).epsilon(0.06));

    const std::vector<float> whitened = mapped(whitening, rows, inputs);
    CHECK(dot(whitened, whitened) == Approx(dot(rows, rows)).epsilon(0.05));
    CHECK(squared_distance(whitened, rows) > 0.1 * dot(rows, rows));
    CHECK(squared_distance(mapped(whitening.inverse(), whitened, inputs), rows) <
          1e-8 * dot(rows, rows));
    check_same_on_each_simd([&] { return mapped(fit_whitening(rows, inputs), rows, inputs); });
  }
}

TEST_CASE("inputs that are not correlated, or never vary, are left alone") {
  CHECK(fit_whitening(correlated_rows(1500, 130, 0), 130).axes.empty());
  CHECK(fit_whitening(std::vector<float>(600), 6).axes.empty());
  CHECK(fit_whitening(std::vector<float>(6, 1), 6).axes.empty());
}

TEST_CASE("a first layer that takes a whitening in gives the same sums") {
  const std::vector<float> rows = correlated_rows(500, 10, 2);
  const Whitening whitening = fit_whitening(rows, 10);
  const std::vector<float> weights = correlated_rows(3, 11, 0);
  std::vector<float> folded = weights;
  whitening.fold_into({10, 3}, folded);
  const auto sum = [](ConstGenes genes, ConstGenes row) {
    return dot(genes.subspan(22, 10), row.first(10)) + genes[32];
  };
  CHECK(sum(folded, rows) == Approx(sum(weights, mapped(whitening, rows, 10))).margin(1e-4));
  CHECK(sum(folded, rows) != Approx(sum(weights, rows)).margin(1e-2));
}

TEST_CASE("only a wide table with many rows is whitened by default") {
  CHECK(load(wide_table(1700, 100)).options().whiten == "yes");
  CHECK(load(wide_table(300, 100)).options().whiten == "no");
  CHECK(load(wide_table(300, 10)).options().whiten == "no");
}

TEST_CASE("a whitened model predicts, and is trained further, as its run scored it") {
  const Sandbox box;
  box.write("t.csv", wide_table(400, 8));
  box.write("test.csv", wide_table(100, 8));
  const std::string train = "train --data t.csv --test-data test.csv --trainer adam --json ";
  const Json record = parse_json(box.brood(train + "--whiten yes --epochs 9 --out m.json").out, "");
  CHECK_THAT(box.read("m.json"), has_text("\"whitening\""));
  const Completed right = box.shell(
      "brood predict m.json --data test.csv | tail -n +2 | paste -d, - test.csv | awk -F, '$1 == "
      "$NF' | wc -l");
  CHECK(std::stod(right.out) / 100 == Approx(record["test"]["accuracy"].get<double>()));

  const Json again = parse_json(box.brood(train + "--from m.json --evaluations 0.01").out, "");
  CHECK(again["test"]["loss"].get<double>() ==
        Approx(record["test"]["loss"].get<double>()).epsilon(1e-2));
  CHECK_THAT(box.brood(train + "--from m.json --whiten no").err, has_text("inputs are whitened"));
}

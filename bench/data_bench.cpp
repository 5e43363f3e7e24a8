#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include "brood/core/random.hpp"
#include "brood/data/examples.hpp"
#include "brood/model/prediction.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

constexpr std::size_t rows = 100'000;
constexpr std::size_t inputs = 29;

/// A temporary table of numbers with four decimals, and three classes.
struct SampleFile {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("brood-bench-{}.csv", getpid());
  std::size_t bytes = 0;

  explicit SampleFile(bool decimal_comma = false) {
    Random random(1, Purpose::data);
    std::string text;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < inputs; ++i) text += fmt::format("{:.4f};", 10 * random.normal());
      text += fmt::format("{}\n", random.below(3));
    }
    if (decimal_comma) std::ranges::replace(text, '.', ',');
    write_file(path, text);
    bytes = text.size();
  }
  ~SampleFile() { std::filesystem::remove(path); }
};

/// From the text to one seed's scaled splits.
void load_table(benchmark::State& state) {
  const SampleFile file(state.range(0) != 0);
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(Examples({.data = file.path}).dataset(1));
  state.SetBytesProcessed(state.iterations() * file.bytes);
}
BENCHMARK(load_table)->ArgName("decimal_comma")->Arg(0)->Arg(1)->Unit(benchmark::kMillisecond);

/// What each trial of a sweep pays.
void split_table(benchmark::State& state) {
  const Examples examples({.data = SampleFile().path});
  std::uint64_t seed = 1;
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(examples.dataset(++seed));
  state.SetItemsProcessed(state.iterations() * rows);
}
BENCHMARK(split_table)->Unit(benchmark::kMillisecond);

/// From the text to the CSV of predictions.
void predict_table(benchmark::State& state) {
  const SampleFile file;
  Model model{Layout(inputs, {32}, 3, Activation::relu, Activation::softmax)};
  model.encoding = encoding_from_json(Examples({.data = file.path}).dataset(1).encoding);
  model.weights.resize(model.layout.size());
  Random(1, Purpose::initialisation).fill_normal(model.weights, 0.2F);
  for ([[maybe_unused]] auto round : state)
    write_csv(model, predict_file(model, file.path),
              [](std::string_view text) { benchmark::DoNotOptimize(text); });
  state.SetItemsProcessed(state.iterations() * rows);
}
BENCHMARK(predict_table)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace brood

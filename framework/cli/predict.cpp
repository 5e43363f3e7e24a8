#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "brood/core/error.hpp"
#include "brood/model/prediction.hpp"
#include "brood/run/plan.hpp"
#include "brood/system/files.hpp"
#include "cli/command.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood predict MODEL --data FILE [OPTIONS]

Prints CSV with a row for each row of FILE: the prediction, then the probability of each class.
Columns are matched by name, or by position if there is no header. The target may be absent.

  brood predict wine.model.json --data new.csv > predictions.csv)";

int predict_rows(const Arguments& arguments) {
  std::string data;
  po::options_description options("Options", 100);
  options.add_options()("data", po::value(&data)->value_name("FILE")->required(),
                        "the rows: delimited text, ARFF, LIBSVM or FANN, plain or gzipped");
  ReadOptions read;
  Parameters parameters;
  read.declare(parameters);
  for (const Parameter& parameter : parameters.all()) {
    const std::string choices = fmt::format(" ({})", fmt::join(parameter.choices, ", "));
    const auto set = [&parameter, &parameters](const std::string& text) {
      parameters.apply({"", {{parameter.name, text}}}, "predict");
    };
    options.add_options()(option_name(parameter.name).c_str(),
                          po::value<std::string>()->value_name("TEXT")->notifier(set),
                          (parameter.help + (parameter.choices.empty() ? "" : choices)).c_str());
  }
  po::variables_map given;
  const std::string path = parse(arguments, usage, options, given, 1, 1).front();
  for (const std::string& input : {path, data})
    if (std::error_code absent;
        std::filesystem::is_regular_file(input, absent) && is_same_file(input, "/dev/stdout"))
      throw InputError(input +
                       " is also where the predictions would go; send them to another file");
  const Model model = load_network(path);

  const Predictions predictions = predict_file(model, data, read);
  fmt::print(stderr, "{}", predictions.warnings);
  write_csv(model, predictions,
            [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); });
  return 0;
}

const Command command(1, "predict", "apply a saved model to the rows of a file", predict_rows);

}  // namespace
}  // namespace brood::cli

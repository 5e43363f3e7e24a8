#include "brood/model/onnx.hpp"
#include "cli/command.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood export MODEL --onnx FILE

Writes a saved model, with its scaling, for ONNX Runtime and the like. The ONNX model takes one float
matrix of the columns in use, in file order and raw units: NaN for a missing value, and a category
as its index in the list in the model's metadata. It gives the probabilities, or the values.

  brood export wine.model.json --onnx wine.onnx)";

int export_model(const Arguments& arguments) {
  std::string onnx;
  po::options_description options("Options", 100);
  options.add_options()("onnx", po::value(&onnx)->value_name("FILE")->required(),
                        "the file to write")("double",
                                             "take doubles, for time stamps and long numbers");
  po::variables_map given;
  const std::string path = parse(arguments, usage, options, given, 1, 1).front();
  const std::string warning =
      export_onnx(load_network(path), onnx, given.count("double") != 0, {path});
  if (!warning.empty()) warn(warning);
  return 0;
}

const Command command(2, "export", "write a saved model as ONNX", export_model);

}  // namespace
}  // namespace brood::cli

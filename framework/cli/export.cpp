#include "brood/core/error.hpp"
#include "brood/model/onnx.hpp"
#include "brood/system/files.hpp"
#include "cli/command.hpp"

namespace brood::cli {
namespace {

constexpr const char* usage = R"(Usage: brood export MODEL --onnx FILE

Writes a saved model, with its scaling, for ONNX Runtime and the like. The ONNX model takes one float
matrix of the columns in use, in file order and raw units: NaN for a missing value, and a category
as its index in the list in the model's metadata. It gives the probabilities, or the value.

  brood export wine.model.json --onnx wine.onnx)";

int export_model(const Arguments& arguments) {
  std::string onnx;
  po::options_description options("Options", 100);
  options.add_options()("onnx", po::value(&onnx)->value_name("FILE")->required(),
                        "the file to write");
  po::variables_map given;
  const std::string path = parse(arguments, usage, options, given, 1, 1).front();
  const Model model = load_model(path);
  if (std::error_code absent; std::filesystem::equivalent(path, onnx, absent))
    throw InputError("--onnx " + onnx + " would overwrite the model");
  write_file(onnx, onnx_bytes(model));
  return 0;
}

const Command command(2, "export", "write a saved model as ONNX", export_model);

}  // namespace
}  // namespace brood::cli

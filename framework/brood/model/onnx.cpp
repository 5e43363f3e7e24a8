#include "brood/model/onnx.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"

std::vector<std::string> brood::too_fine_for_floats(const Encoding& encoding) {
  std::vector<std::string> names;
  for (const auto* features : {&encoding.features, &encoding.targets})
    for (const Feature& feature : *features)
      if (std::abs(feature.origin) * 0x1p-24 > 1e-3 * feature.scale) names.push_back(feature.name);
  return names;
}

std::string brood::export_onnx(const Model& model, const std::filesystem::path& path, bool doubles,
                               const std::vector<std::filesystem::path>& in_use) {
  const std::string bytes = onnx_bytes(model, doubles);
  check_output(path, {"an ONNX model", is_onnx}, in_use);
  write_file(path, bytes);
  const std::vector<std::string> names = too_fine_for_floats(model.encoding);
  if (doubles || names.empty()) return {};
  return fmt::format("floats cannot hold every digit of {}; --double exports a model that does",
                     fmt::join(names, ", "));
}

#ifndef BROOD_ONNX

bool brood::can_export_onnx() { return false; }

bool brood::is_onnx(const std::filesystem::path&) { return false; }

std::string brood::onnx_bytes(const Model&, bool) {
  throw Failure(
      "this brood was built without ONNX; install libonnx-dev and libprotobuf-dev, and build it "
      "again");
}

#else

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "brood/system/machine.hpp"

namespace brood {
namespace {

using Tensor = onnx::TensorProto;
using Sizes = std::vector<std::size_t>;

/// Adds constants and nodes to a graph, and returns the names of their values.
class Graph {
 public:
  explicit Graph(onnx::GraphProto& graph) : graph_(graph) {}

  std::string floats(const std::vector<float>& values, const Sizes& shape) {
    Tensor& tensor = constant(Tensor::FLOAT, shape);
    tensor.mutable_float_data()->Add(values.begin(), values.end());
    return tensor.name();
  }
  std::string floats(const std::vector<float>& values) { return floats(values, {values.size()}); }
  std::string doubles(const std::vector<double>& values) {
    Tensor& tensor = constant(Tensor::DOUBLE, {values.size()});
    tensor.mutable_double_data()->Add(values.begin(), values.end());
    return tensor.name();
  }
  /// In the precision of the model's input.
  std::string numbers(const std::vector<double>& values, bool as_doubles) {
    return as_doubles ? doubles(values) : floats({values.begin(), values.end()});
  }
  std::string scalar(double value) { return floats({static_cast<float>(value)}, {}); }
  std::string integers(const std::vector<int>& values, Tensor::DataType type) {
    Tensor& tensor = constant(type, {values.size()});
    tensor.mutable_int32_data()->Add(values.begin(), values.end());
    return tensor.name();
  }

  std::string node(const std::string& operation, const std::vector<std::string>& inputs) {
    onnx::NodeProto& added = *graph_.add_node();
    added.set_op_type(operation);
    for (const std::string& input : inputs) added.add_input(input);
    added.add_output(operation + std::to_string(graph_.node_size()));
    return added.output(0);
  }
  /// With one whole-number attribute.
  std::string node(const std::string& operation, const std::vector<std::string>& inputs,
                   const std::string& key, int value) {
    std::string name = node(operation, inputs);
    onnx::AttributeProto& attribute = *graph_.mutable_node()->rbegin()->add_attribute();
    attribute.set_name(key);
    attribute.set_type(onnx::AttributeProto::INT);
    attribute.set_i(value);
    return name;
  }

 private:
  Tensor& constant(Tensor::DataType type, const Sizes& shape) {
    Tensor& tensor = *graph_.add_initializer();
    tensor.set_name("constant" + std::to_string(graph_.initializer_size()));
    tensor.set_data_type(type);
    for (const std::size_t size : shape) tensor.add_dims(static_cast<std::int64_t>(size));
    return tensor;
  }

  onnx::GraphProto& graph_;
};

/// Each of the network's inputs is its column scaled, or a test of that column for a category.
std::string add_encoding(Graph& graph, const Encoding& encoding, std::string raw, bool doubles) {
  // A float holds only part of an origin. The rest goes into the center.
  std::vector<double> origins;
  origins.reserve(encoding.features.size());
  for (const Feature& feature : encoding.features)
    origins.push_back(doubles ? feature.origin : static_cast<float>(feature.origin));
  raw = graph.node("Sub", {raw, graph.numbers(origins, doubles)});
  if (doubles) raw = graph.node("Cast", {raw}, "to", Tensor::FLOAT);

  constexpr float no_category = std::numeric_limits<float>::quiet_NaN();
  std::vector<int> columns;
  std::vector<int> is_test;
  std::vector<float> centers;
  std::vector<float> scales;
  std::vector<float> when_missing;
  int column = 0;
  const auto add_input = [&](bool test, float center, float scale, float missing) {
    columns.push_back(column);
    is_test.push_back(test ? 1 : 0);
    centers.push_back(center);
    scales.push_back(scale);
    when_missing.push_back(missing);
  };
  for (const Feature& feature : encoding.features) {
    if (feature.type != CellType::text)
      add_input(false, feature.origin - origins[column] + feature.center, feature.scale, 0);
    if (feature.flags_missing) add_input(true, no_category, 1, 1);
    for (std::size_t i = 0; i < feature.categories.size(); ++i) add_input(true, i, 1, 0);
    ++column;
  }
  const auto values =
      graph.node("Gather", {raw, graph.integers(columns, Tensor::INT32)}, "axis", 1);
  const auto center = graph.floats(centers);
  const auto centered = graph.node("Sub", {values, center});
  const auto scaled = graph.node("Div", {centered, graph.floats(scales)});
  const auto tested =
      graph.node("Cast", {graph.node("Equal", {values, center})}, "to", Tensor::FLOAT);
  const auto present = graph.node("Where", {graph.integers(is_test, Tensor::BOOL), tested, scaled});
  return graph.node("Where", {graph.node("IsNaN", {values}), graph.floats(when_missing), present});
}

std::string add_layer(Graph& graph, const Layer& layer, ConstGenes genes,
                      const std::string& input) {
  std::vector<float> weights;
  std::vector<float> biases;
  for (std::size_t i = 0; i < layer.neurons; ++i) {
    const ConstGenes neuron = layer.neuron(genes, i);
    weights.insert(weights.end(), neuron.begin(), neuron.end() - 1);
    biases.push_back(neuron.back());
  }
  std::string sums = graph.node(
      "Gemm", {input, graph.floats(weights, {layer.neurons, layer.inputs}), graph.floats(biases)},
      "transB", 1);
  switch (layer.activation) {
    case Activation::sigmoid:
      return graph.node("Sigmoid",
                        {graph.node("Clip", {sums, graph.scalar(-10), graph.scalar(10)})});
    case Activation::tanh: return graph.node("Tanh", {sums});
    case Activation::relu: return graph.node("Relu", {sums});
    case Activation::leaky_relu: return graph.node("LeakyRelu", {sums});  // its slope is 0.01 too
    case Activation::softmax: return graph.node("Softmax", {sums});
    case Activation::linear: break;
  }
  return sums;
}

void add_decoding(Graph& graph, const Model& model, std::string value, bool doubles) {
  std::vector<double> scales;
  std::vector<double> centers;
  for (const Feature& target : model.encoding.targets) {
    scales.push_back(target.scale);
    centers.push_back(target.origin + target.center);
  }
  if (doubles) value = graph.node("Cast", {value}, "to", Tensor::DOUBLE);
  value = graph.node("Mul", {value, graph.numbers(scales, doubles)});
  value = graph.node("Add", {value, graph.numbers(centers, doubles)});
  if (std::ranges::all_of(model.encoding.targets, &Feature::is_whole)) graph.node("Round", {value});
}

void declare_matrix(onnx::ValueInfoProto& value, const std::string& name, std::size_t columns,
                    bool doubles) {
  value.set_name(name);
  auto& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(doubles ? Tensor::DOUBLE : Tensor::FLOAT);
  tensor.mutable_shape()->add_dim()->set_dim_param("rows");
  tensor.mutable_shape()->add_dim()->set_dim_value(static_cast<std::int64_t>(columns));
}

void add_metadata(onnx::ModelProto& file, const Encoding& encoding) {
  Json metadata{
      {"columns", Json::array()}, {"categories", Json::object()}, {"classes", encoding.classes()}};
  for (const Feature& target : encoding.targets) metadata["targets"].push_back(target.name);
  for (const Feature& feature : encoding.features) {
    metadata["columns"].push_back(feature.name);
    if (feature.type == CellType::text) metadata["categories"][feature.name] = feature.categories;
    if (feature.type == CellType::date) metadata["units"][feature.name] = "days since 1970-01-01";
    if (feature.type == CellType::time) metadata["units"][feature.name] = "hours since midnight";
  }
  for (const auto& [key, value] : metadata.items()) {
    auto& entry = *file.add_metadata_props();
    entry.set_key(key);
    entry.set_value(dump_json(value));
  }
}

}  // namespace

bool can_export_onnx() { return true; }

bool is_onnx(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  onnx::ModelProto file;
  return file.ParseFromIstream(&stream) && file.ir_version() > 0 && file.has_graph();
}

std::string onnx_bytes(const Model& model, bool doubles) {
  const Encoding& encoding = model.encoding;
  onnx::ModelProto file;
  file.set_ir_version(7);
  file.add_opset_import()->set_version(13);
  file.set_producer_name("brood");
  file.set_producer_version(version());
  add_metadata(file, encoding);

  onnx::GraphProto& body = *file.mutable_graph();
  body.set_name("network");
  Graph graph(body);
  declare_matrix(*body.add_input(), "input", encoding.features.size(), doubles);
  std::string value = add_encoding(graph, encoding, "input", doubles);
  std::vector<float> weights = model.weights;
  encoding.whitening.fold_into(model.layout.layers.front(), weights);
  for (const Layer& layer : model.layout.layers) value = add_layer(graph, layer, weights, value);
  const bool is_regression = encoding.classes().empty();
  if (is_regression) add_decoding(graph, model, value, doubles);
  const std::string output = is_regression ? "value" : "probabilities";
  body.mutable_node()->rbegin()->set_output(0, output);
  declare_matrix(*body.add_output(), output, model.layout.outputs(), doubles && is_regression);
  return file.SerializeAsString();
}

}  // namespace brood

#endif

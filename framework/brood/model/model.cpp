#include "brood/model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

/// Spells out a document's values in a way that depends on no JSON writer, so that a model stays
/// valid when a tool lays it out anew.
void spell(const Json& json, std::string& text) {
  if (json.is_number()) {
    const auto bits = std::bit_cast<std::uint64_t>(json.get<double>() + 0.0);
    fmt::format_to(std::back_inserter(text), "n{:x};", bits);
  } else if (json.is_string()) {
    const auto& string = json.get_ref<const std::string&>();
    fmt::format_to(std::back_inserter(text), "s{}:{}", string.size(), string);
  } else if (json.is_structured()) {
    text += '[';
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (json.is_object()) spell(item.key(), text);
      spell(*item, text);
    }
    text += ']';
  } else {
    text += json.dump();
  }
}

std::string checksum(const Json& document) {
  std::string text;
  spell(document.at("layers"), text);
  spell(document.at("encoding"), text);
  return hash_bytes(text);
}

Json layer_to_json(const Layer& layer, std::span<const float> weights) {
  const auto genes = layer.genes(weights);
  return {{"inputs", layer.inputs},
          {"neurons", layer.neurons},
          {"activation", name_of(layer.activation)},
          {"weights", std::vector(genes.begin(), genes.end())}};
}

void add_layer(Model& model, const Json& json, bool is_last) {
  const Layer layer{json.at("inputs"), json.at("neurons"), model.weights.size(),
                    activation_named(json.at("activation"))};
  const auto genes = json.at("weights").get<std::vector<float>>();
  std::vector<Layer>& layers = model.layout.layers;
  const auto is_size = [&](std::size_t size) { return size > 0 && size < genes.size(); };
  if (!is_size(layer.inputs) || !is_size(layer.neurons) || layer.size() != genes.size() ||
      (!layers.empty() && layers.back().neurons != layer.inputs) ||
      (layer.activation == Activation::softmax && !is_last))
    throw InputError(
        fmt::format("layer {} does not fit its weights or its place", layers.size() + 1));
  layers.push_back(layer);
  model.weights.insert(model.weights.end(), genes.begin(), genes.end());
}

Model model_from_json(const Json& document) {
  if (document.at("checksum") != checksum(document))
    throw InputError("its weights or its encoding do not match its checksum");
  Model model;
  const Json& layers = document.at("layers");
  if (!layers.is_array() || layers.empty()) throw InputError("it has no layers");
  for (const Json& layer : layers) add_layer(model, layer, &layer == &layers.back());

  const Layout& layout = model.layout;
  const bool classifies = layout.layers.back().activation == Activation::softmax;
  Encoding& encoding = model.encoding;
  if (const Json& stored = document.at("encoding"); !stored.is_null()) {
    encoding = encoding_from_json(dump_json(stored));
  } else {
    encoding = raw_encoding(layout.inputs());
    for (std::size_t i = 0; classifies && i < layout.outputs(); ++i)
      encoding.classes.push_back(std::to_string(i));
  }
  if (encoding.inputs() != layout.inputs() ||
      encoding.classes.size() != (classifies ? layout.outputs() : 0))
    throw InputError("its encoding does not fit its network");
  return model;
}

}  // namespace

void save_model(const std::filesystem::path& path, const Layout& layout,
                std::span<const float> weights, const std::string& encoding, const Json& record) {
  if (!std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); }))
    throw Failure(path.string() +
                  ": the model is not saved, as some of its weights are not finite");
  Json document{{"format", model_format},
                {"encoding", encoding.empty() ? Json() : parse_json(encoding, "the encoding")},
                {"record", record}};
  for (const Layer& layer : layout.layers)
    document["layers"].push_back(layer_to_json(layer, weights));
  document["checksum"] = checksum(document);
  write_file(path, dump_json(document) + '\n');
}

Model load_model(const std::filesystem::path& path) {
  const std::string place = path.string();
  const Json document = parse_json(read_file(path), place + ": not a model, or a damaged one");
  require_format(document, model_format, place);
  if (!document.contains("layers"))
    throw InputError(place + ": not a model, or a damaged one; brood train --out saves a model");
  try {
    return model_from_json(document);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: the model is damaged: {}", place, error.what()));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: the model is damaged: {}", place, error.what()));
  }
}

}  // namespace brood

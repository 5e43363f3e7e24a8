#include "brood/model/model.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/erase.hpp>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/records/record.hpp"
#include "brood/system/json_file.hpp"

namespace brood {
namespace {

void spell_text(const std::string& string, fmt::memory_buffer& text) {
  fmt::format_to(fmt::appender(text), FMT_COMPILE("s{}:{}"), string.size(), string);
}

/// Spells out a document's values in a way that depends on no JSON writer, so that a model stays
/// valid when a tool lays it out anew.
void spell(const Json& json, fmt::memory_buffer& text) {
  if (json.is_number()) {
    const auto bits = std::bit_cast<std::uint64_t>(json.get<double>() + 0.0);
    fmt::format_to(fmt::appender(text), FMT_COMPILE("n{:x};"), bits);
  } else if (json.is_string()) {
    spell_text(json.get_ref<const std::string&>(), text);
  } else if (json.is_structured()) {
    text.push_back('[');
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (json.is_object()) spell_text(item.key(), text);
      spell(*item, text);
    }
    text.push_back(']');
  } else {
    text.append(json.dump());
  }
}

std::string checksum(const Json& document) {
  fmt::memory_buffer text;
  for (const char* key : {"layers", "genes", "encoding", "population"})
    if (document.contains(key)) spell(document[key], text);
  return hash_bytes({text.data(), text.size()});
}

bool are_finite(std::span<const float> genes) {
  return std::ranges::all_of(genes, [](float gene) { return std::isfinite(gene); });
}

template <class Visit>
void for_each_string(Json& json, const Visit& visit) {
  if (json.is_string()) return visit(json.get_ref<std::string&>());
  if (json.is_structured())
    for (Json& item : json) for_each_string(item, visit);
}

/// A model is passed on to others. Any setting may name a file, and labels repeat the settings.
Json without_folders(Json record) {
  if (!record.contains("config")) return record;
  std::vector<std::string> folders;
  for_each_string(record["config"], [&](const std::string& text) {
    const std::size_t slash = text.rfind('/');
    std::error_code absent;
    if (slash != text.npos && slash > 0 &&
        (text.starts_with('/') || std::filesystem::is_directory(text.substr(0, slash), absent)))
      folders.push_back(text.substr(0, slash + 1));
  });
  std::ranges::sort(folders, std::greater(), &std::string::size);
  for_each_string(record, [&](std::string& text) {
    for (const std::string& folder : folders) boost::erase_all(text, folder);
  });
  return record;
}

Json population_to_json(const SavedPopulation& population) {
  Json json = Json::array();
  for (std::size_t i = 0; i < population.genes.size(); ++i)
    if (are_finite(population.genes[i]))
      json.push_back({{"genes", population.genes[i]},
                      {"loss", records::number_json(population.losses.at(i))}});
  return json;
}

void add_population(Model& model, const Json& json) {
  for (const Json& individual : json) {
    model.population.losses.push_back(records::number_of(individual.at("loss")));
    model.population.genes.push_back(individual.at("genes").get<std::vector<float>>());
    if (model.population.genes.back().size() != model.weights.size())
      throw InputError("an individual of its population has another number of genes");
  }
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

Model vector_from_json(const Json& document) {
  Model model{.weights = document.at("genes").get<std::vector<float>>()};
  if (model.weights.empty()) throw InputError("it has no genes");
  model.layout.layers = {{model.weights.size() - 1, 1}};
  model.layout.is_network = false;
  return model;
}

Model network_from_json(const Json& document) {
  Model model;
  const Json& layers = document.at("layers");
  if (!layers.is_array() || layers.empty()) throw InputError("it has no layers");
  for (const Json& layer : layers) add_layer(model, layer, &layer == &layers.back());

  const Layout& layout = model.layout;
  const std::size_t classes =
      layout.layers.back().activation == Activation::softmax ? layout.outputs() : 0;
  const Json& stored = document.at("encoding");
  model.encoding =
      stored.is_null() ? plain_encoding(layout.inputs(), 0, 1, classes) : encoding_of(stored);
  const std::size_t targets = model.encoding.targets.size();
  if (model.encoding.inputs() != layout.inputs() || model.encoding.classes().size() != classes ||
      (targets > 1 && targets != layout.outputs()))
    throw InputError("its encoding does not fit its network");
  return model;
}

Model model_from_json(const Json& document) {
  if (document.at("checksum") != checksum(document))
    throw InputError("its weights or its encoding do not match its checksum");
  Model model =
      document.contains("genes") ? vector_from_json(document) : network_from_json(document);
  if (document.contains("population")) add_population(model, document["population"]);
  for (const char* place : {"/record/seed", "/record/data/split_seed"})
    if (const Json::json_pointer seed(place);
        document.contains(seed) && document[seed].is_number_unsigned())
      model.split_seed = document[seed];
  return model;
}

}  // namespace

void save_model(const std::filesystem::path& path, const Layout& layout,
                std::span<const float> weights, const std::string& encoding, const Json& record,
                const SavedPopulation& population) {
  write_file(path, model_text(path, layout, weights, encoding, record, population));
}

void check_model_output(const std::filesystem::path& path,
                        const std::vector<std::filesystem::path>& in_use) {
  const auto is_model = [](const auto& file) { return !load_model(file).weights.empty(); };
  check_output(path, {"a model", is_model}, in_use);
}

std::string model_text(const std::string& place, const Layout& layout,
                       std::span<const float> weights, const std::string& encoding,
                       const Json& record, const SavedPopulation& population) {
  if (!are_finite(weights))
    throw Failure(place + ": the model is not saved, as some of its weights are not finite");
  Json document{{"format", model_format}, {"record", without_folders(record)}};
  if (layout.is_network) {
    document["encoding"] = encoding.empty() ? Json() : parse_json(encoding, "the encoding");
    for (const Layer& layer : layout.layers)
      document["layers"].push_back(layer_to_json(layer, weights));
  } else {
    document["genes"] = std::vector(weights.begin(), weights.end());
  }
  if (!population.genes.empty()) document["population"] = population_to_json(population);
  document["checksum"] = checksum(document);
  return dump_json(document) + '\n';
}

Model load_model(const std::filesystem::path& path) {
  return model_from_text(read_json_text(path, largest_model), path);
}

Model model_from_text(std::string_view text, const std::string& place) {
  const Json document = parse_json(text, place + ": not a model, or a damaged one");
  if (document.contains("checksum")) require_format(document, model_format, place);
  if (!document.contains("checksum") ||
      (!document.contains("layers") && !document.contains("genes")))
    throw InputError(place + ": not a model, or a damaged one; brood train --out saves a model");
  try {
    return model_from_json(document);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: the model is damaged: {}", place, error.what()));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: the model is damaged: {}", place, error.what()));
  }
}

Model load_network(const std::filesystem::path& path) {
  Model model = load_model(path);
  if (!model.layout.is_network)
    throw InputError(
        path.string() +
        ": it holds a plain vector and no network; the vector is under \"genes\" in the file");
  return model;
}

}  // namespace brood

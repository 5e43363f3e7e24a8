// Saved models, and the files in memory through which arrays reach the library's readers.

#include <charconv>
#include <cmath>

#include "bindings.hpp"
#include "brood/model/onnx.hpp"
#include "brood/model/prediction.hpp"
#include "brood/system/input_file.hpp"
#include "brood/system/json_file.hpp"

namespace brood::python {
namespace {

namespace fs = std::filesystem;

/// The shortest text that reads back as the value.
template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> cell{};
  char* end = cell.data();
  if (std::abs(value) < 1e15 && value == std::trunc(value))
    end = std::to_chars(cell.begin(), cell.end(), static_cast<std::int64_t>(value)).ptr;
  else if (!std::isnan(value))
    end = std::to_chars(cell.begin(), cell.end(), value).ptr;
  end == cell.data() ? text.append("NA") : text.append(cell.data(), end);
}

/// Adjacent columns: a list of one column's finished cells, or a matrix of floats or of doubles.
class Block {
 public:
  Block(nb::handle values, std::size_t rows) : rows_(rows) {
    if (nb::isinstance<nb::list>(values))
      for (const nb::handle cell : values) cells_.push_back(text_of(cell));
    else if (nb::cast<std::size_t>(values.attr("itemsize")) == sizeof(float))
      floats_ = std::make_unique<Buffer<const float>>(values);
    else
      doubles_ = std::make_unique<Buffer<const double>>(values);
  }

  /// With a comma after each cell.
  void append_row(std::string& text, std::size_t row) const {
    if (floats_) return append_numbers(text, floats_->items(), row);
    if (doubles_) return append_numbers(text, doubles_->items(), row);
    text.append(cells_.at(row)) += ',';
  }

 private:
  template <class Number>
  void append_numbers(std::string& text, std::span<const Number> all, std::size_t row) const {
    const std::size_t width = all.size() / rows_;
    for (const Number value : all.subspan(row * width, width)) {
      append_number(text, value);
      text += ',';
    }
  }

  std::size_t rows_;
  std::vector<std::string> cells_;
  std::unique_ptr<Buffer<const float>> floats_;
  std::unique_ptr<Buffer<const double>> doubles_;
};

void append_rows(const UnnamedFile& file, nb::handle given, std::size_t rows) {
  std::vector<Block> blocks;
  for (const nb::handle values : given) blocks.emplace_back(values, rows);
  std::string text;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Block& block : blocks) block.append_row(text, row);
    if (!text.empty()) text.back() = '\n';
    if (text.size() < megabyte && row + 1 < rows) continue;
    file.append(text);
    text.clear();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

/// The outputs as a matrix, and the warnings.
nb::tuple answers(const Model& model, const Predictions& predictions) {
  const nb::object outputs = array_of<double>(predictions.outputs);
  return nb::make_tuple(outputs.attr("reshape")(-1, model.layout.outputs()),
                        text_object(predictions.warnings));
}

nb::tuple predict_rows(const Model& model, const fs::path& path, nb::handle options) {
  ReadOptions read;
  Parameters parameters;
  read.declare(parameters);
  parameters.apply(spec_of(value_of(json_from(options))), "predict");
  return answers(model, without_python([&] { return predict_file(model, path, read); }));
}

Json describe(const Model& model) {
  Json about{{"is_network", model.layout.is_network}, {"genes", model.weights.size()}};
  if (!model.layout.is_network) return about;
  about["sizes"].push_back(model.layout.inputs());
  for (const Layer& layer : model.layout.layers) about["sizes"].push_back(layer.neurons);
  for (const Feature& feature : model.encoding.features) about["inputs"].push_back(feature.name);
  about["classes"] = model.encoding.classes();
  about["takes_numbers"] = takes_plain_numbers(model);
  return about;
}

/// The model of a plain vector, from the rows of a matrix: the vector, and then its population.
nb::bytes vector_model_text(const std::vector<std::vector<float>>& rows) {
  Layout layout;
  layout.is_network = false;
  return bytes_object(model_text("start", layout, rows.at(0), "", Json::object(),
                                 {rows, std::vector<double>(rows.size(), NAN)}));
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<UnnamedFile>(module, "MemoryFile")
      .def("__init__",
           [](UnnamedFile* file) { new (file) UnnamedFile(UnnamedFile::Place::memory); })
      .def("path", [](const UnnamedFile& file) { return file.path().string(); })
      .def("append",
           [](const UnnamedFile& file, const nb::bytes& bytes) { file.append(view_of(bytes)); })
      .def("append_rows", append_rows);

  nb::class_<Model>(module, "Model")
      .def("__init__",
           [](Model* model, const nb::bytes& text, const fs::path& place) {
             new (model) Model(model_from_text(view_of(text), place));
           })
      .def("describe", [](const Model& model) { return object_of(describe(model)); })
      .def("genes", [](const Model& model) { return array_of<float>(model.weights); })
      .def("predict_file", predict_rows)
      .def("predict_numbers",
           [](const Model& model, nb::handle rows) {
             const Buffer<const double> buffer(rows);
             return answers(model, without_python([&] {
                              return predict_numbers(model, buffer.items(), "the array");
                            }));
           })
      .def("export_onnx", [](const Model& model, const fs::path& path, bool doubles) {
        return text_object(export_onnx(model, path, doubles));
      });

  module.def("vector_model_text", vector_model_text);
  module.def("read_model_text", [](const fs::path& path) {
    return bytes_object(read_json_text(path, largest_model));
  });
  module.def("write_model_text", [](const fs::path& path, const nb::bytes& text) {
    check_model_output(path);
    write_file(path, view_of(text));
  });
  module.def("write_file", [](const fs::path& path, const nb::bytes& bytes) {
    write_file(path, view_of(bytes));
  });
}

}  // namespace brood::python

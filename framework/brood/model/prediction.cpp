#include "brood/model/prediction.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "brood/core/csv.hpp"
#include "brood/core/error.hpp"
#include "brood/data/matching.hpp"
#include "brood/network/forward.hpp"

namespace brood {
namespace {

std::string unknown_categories(const Table& table, const Column& column, const Feature& feature) {
  const std::vector<int> slots = match_texts(column.texts, feature.categories);
  const auto first = std::ranges::find(slots, -1);
  if (first == slots.end()) return {};
  const std::size_t index = first - slots.begin();
  const std::size_t others = std::count(first, slots.end(), -1) - 1;
  return fmt::format("{}:{}: column {} has {}{}, which no training row had; taken as missing\n",
                     table.path, column.first_lines[index], quote_cell(column.name),
                     quote_cell(column.texts[index]),
                     others == 0 ? "" : fmt::format(" and {} more", others));
}

/// Labels such as -1, + and - are no formulas, and must come back as they were.
std::string label_cell(const std::string& label) {
  const bool harmless =
      label == "+" || label == "-" || (parse_number(label) && label.find(',') == label.npos);
  return harmless ? label : csv_text(label);
}

std::string header_of(const Model& model) {
  const Encoding& encoding = model.encoding;
  const std::size_t outputs = model.layout.outputs();
  std::vector<std::string> names;
  if (!encoding.classes().empty() || outputs == 1) names.emplace_back("prediction");
  for (const std::string& label : encoding.classes()) names.push_back(csv_text("p_" + label));
  for (std::size_t i = names.size(); i < outputs; ++i)
    names.push_back(encoding.targets.size() > 1 ? csv_text("prediction_" + encoding.targets[i].name)
                                                : fmt::format("prediction{}", i + 1));
  return fmt::format("{}\n", fmt::join(names, ","));
}

/// The digits that mean something in a prediction of this target, or 0 if a float has them all.
int digits_of(const Feature& target) {
  const double extra = std::log10(std::abs(target.origin) / target.scale);
  return extra > 1 ? static_cast<int>(std::min(17.0, 8 + extra)) : 0;
}

/// The shortest digits that read back as the value. to_chars is the quicker where both agree.
void append_cell(fmt::memory_buffer& text, float value) {
  std::array<char, 32> cell{};
  char* end = std::abs(value) > 1e-3F && std::abs(value) < 1e7F
                  ? std::to_chars(cell.begin(), cell.end(), value, std::chars_format::fixed).ptr
                  : fmt::format_to(cell.data(), FMT_COMPILE("{}"), value);
  *end++ = ',';
  text.append(cell.data(), end);
}

/// The table has a column for each feature, in their order.
Predictions predict_table(const Model& model, const Table& table) {
  constexpr std::size_t block_floats = 1 << 20;
  const Encoding& encoding = model.encoding;
  const std::size_t inputs = model.layout.inputs();
  const std::size_t outputs = model.layout.outputs();
  const std::size_t block_rows = block_floats / (inputs + outputs) + 1;

  Predictions predictions;
  predictions.outputs.reserve(table.rows * outputs);
  std::vector<float> block;
  std::vector<float> answers;
  std::vector<float*> destinations;
  for (std::size_t first = 0; first < table.rows; first += block_rows) {
    const std::size_t rows = std::min(block_rows, table.rows - first);
    block.assign(rows * inputs, 0);
    destinations.resize(rows);
    for (std::size_t i = 0; i < rows; ++i) destinations[i] = &block[i * inputs];
    encode(encoding, table, destinations, first);
    answers.resize(rows * outputs);
    predict(model.layout, model.weights, block, answers);
    for (std::size_t row = 0; row < rows; ++row)
      for (std::size_t k = 0; k < outputs; ++k) {
        const Feature& target = encoding.target_of(k);
        const double value =
            answers[row * outputs + k] * target.scale + target.center + target.origin;
        if (!std::isfinite(static_cast<float>(value)))
          throw InputError(fmt::format("{}: data row {} holds values too large for this model",
                                       table.path, first + row + 1));
        predictions.outputs.push_back(target.is_whole ? std::round(value) + 0.0 : value);
      }
  }
  for (std::size_t i = 0; i < encoding.features.size(); ++i)
    predictions.warnings += unknown_categories(table, table.columns[i], encoding.features[i]);
  return predictions;
}

}  // namespace

Predictions predict_file(const Model& model, const std::filesystem::path& path,
                         const ReadOptions& options) {
  MatchingReader reader(path, options, model.encoding);
  return predict_table(model, reader.read(reader.matched_columns(false)));
}

bool takes_plain_numbers(const Model& model) {
  const Encoding& encoding = model.encoding;
  return encoding.missing.empty() &&
         encoding.features.size() + encoding.targets.size() >= encoding.columns &&
         std::ranges::all_of(encoding.features,
                             [](const Feature& each) { return each.type == CellType::number; });
}

Predictions predict_numbers(const Model& model, std::span<const double> rows,
                            const std::string& name) {
  const std::size_t width = model.encoding.features.size();
  Table table{.path = name, .rows = rows.size() / width};
  for (const Feature& feature : model.encoding.features)
    table.columns.push_back({.name = feature.name, .values = std::vector<double>(table.rows)});
  for (std::size_t row = 0; row < table.rows; ++row)
    for (std::size_t k = 0; k < width; ++k) {
      if (std::isinf(rows[row * width + k]))
        throw InputError(fmt::format("{}: data row {} holds an infinity", name, row + 1));
      table.columns[k].values[row] = rows[row * width + k];
    }
  return predict_table(model, table);
}

void write_csv(const Model& model, const Predictions& predictions,
               const std::function<void(std::string_view)>& write) {
  constexpr std::size_t piece_bytes = 1 << 16;
  std::vector<std::string> labels;
  for (const std::string& label : model.encoding.classes())
    labels.push_back(label_cell(label) + ',');
  write(header_of(model));

  const std::size_t outputs = model.layout.outputs();
  std::vector<int> digits(outputs);
  for (std::size_t k = 0; k < outputs; ++k) digits[k] = digits_of(model.encoding.target_of(k));
  fmt::memory_buffer text;
  for (std::span<const double> rest = predictions.outputs; !rest.empty();) {
    const auto row = rest.first(outputs);
    rest = rest.subspan(outputs);
    if (!labels.empty()) text.append(labels[std::ranges::max_element(row) - row.begin()]);
    for (std::size_t k = 0; k < outputs; ++k) {
      if (digits[k] == 0)
        append_cell(text, static_cast<float>(row[k]));
      else
        fmt::format_to(fmt::appender(text), "{:.{}g},", row[k], digits[k]);
    }
    text[text.size() - 1] = '\n';
    if (text.size() < piece_bytes && !rest.empty()) continue;
    write({text.data(), text.size()});
    text.clear();
  }
}

}  // namespace brood

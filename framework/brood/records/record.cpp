#include "brood/records/record.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "brood/core/error.hpp"
#include "brood/records/fields.hpp"
#include "brood/records/format_1.hpp"

namespace brood::records {

// An unknown word is read as the first of the list.
// NOLINTBEGIN(modernize-avoid-c-arrays)
NLOHMANN_JSON_SERIALIZE_ENUM(Direction, {{Direction::none, "none"},
                                         {Direction::lower, "lower"},
                                         {Direction::higher, "higher"}})
// NOLINTEND(modernize-avoid-c-arrays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Environment, version, cpu, simd, threads)

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array parts{Part::train, Part::validation, Part::test};
constexpr std::array<std::pair<const char*, std::vector<double> Curve::*>, 5> curve_arrays{
    {{"evaluations", &Curve::evaluations},
     {"cpu_seconds", &Curve::cpu_seconds},
     {"loss", &Curve::loss},
     {"diversity", &Curve::diversity},
     {"success", &Curve::success}}};

/// Whole counts are written without a fraction.
Json count_json(double count) {
  return count == std::floor(count) ? Json(static_cast<std::int64_t>(count)) : Json(count);
}

Json scores_json(const Scores& scores, Json& directions) {
  Json json = Json::object();
  for (const Metric& metric : scores.metrics) {
    json[metric.name] = number_json(metric.value);
    directions[metric.name] = metric.direction;
  }
  if (!scores.objective.empty()) json["objective"] = scores.objective;
  if (scores.guessing) json["guessing"] = *scores.guessing;
  return json;
}

std::optional<Scores> scores_of(const Json& json, const Json& directions) {
  if (json.is_null()) return std::nullopt;
  Scores scores;
  read_member(json, "objective", scores.objective);
  read_member(json, "guessing", scores.guessing);
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>())
    if (name != "objective" && name != "guessing")
      scores.metrics.insert(name == "loss" ? scores.metrics.begin() : scores.metrics.end(),
                            {name, number_of(value), member(directions, name).get<Direction>()});
  return scores;
}

Json curve_json(const Curve& curve) {
  Json json;
  const auto add = [&](const std::string& name, const std::vector<double>& values) {
    Json::array_t array(values.size());
    std::ranges::transform(values, array.begin(), number_json);
    json[name] = std::move(array);
  };
  for (const auto& [name, values] : curve.metrics) add(name, values);
  for (const auto& [name, array] : curve_arrays) add(name, curve.*array);
  return json;
}

Curve curve_of(const Json& json) {
  Curve curve;
  const std::size_t points = member(json, "evaluations").size();
  for (const auto& item : json.items()) {
    std::vector<double>& values = curve.metrics[item.key()];
    values.reserve(points);
    for (const Json& value : item.value()) values.push_back(number_of(value));
    values.resize(points, NAN);
  }
  for (const auto& [name, array] : curve_arrays) {
    if (auto found = curve.metrics.extract(name)) curve.*array = std::move(found.mapped());
    (curve.*array).resize(points, NAN);
  }
  return curve;
}

Json data_json(const DataSummary& data) {
  Json json = data.other;
  json["notes"] = data.notes;
  json["resampled"] = data.resampled;
  for (std::size_t i = 0; data.splits && i < parts.size(); ++i)
    json["splits"][name_of(parts[i])] = (*data.splits)[i];
  return json;
}

std::optional<Names> names_of(const Json& json) {
  if (!json.contains("label")) return std::nullopt;
  Names names;
  read_member(json, "problem", names.problem);
  read_member(json, "label", names.label);
  names.method = names.label;
  read_member(json, "method", names.method);
  read_member(json, "varied", names.varied);
  for (const Stage stage : {Stage::tune, Stage::confirm})
    if (member(json, "stage") == name_of(stage)) names.stage = stage;
  return names;
}

Record record_of(const Json& json) {
  Record record;
  if (member(json, "status") == "failed") read_member(json, "error", record.error.emplace());
  read_member(json, "config", record.config);
  read_member(json, "seed", record.seed);
  for (const auto family :
       {TrainerFamily::genetic, TrainerFamily::strategy, TrainerFamily::gradient})
    if (member(json, "family") == name_of(family)) record.family = family;
  read_member(json, "user_code", record.user_code);
  read_member(json, "evaluations", record.evaluations);
  read_member(json, "selection_evaluations", record.selection_evaluations);
  read_member(json, "steps", record.steps);
  read_member(json, "iterations", record.iterations);
  read_member(json, "seconds", record.seconds);
  read_member(json, "cpu_seconds", record.cpu_seconds);
  read_member(json, "solvable", record.solvable);
  read_member(json, "solved_at", record.solved_at);
  read_member(json, "improved", record.improved);
  read_member(json, "fingerprint", record.fingerprint);
  read_member(json, "data", record.data);
  const Json& directions = member(json, "directions");
  record.train = scores_of(member(json, "train"), directions);
  record.validation = scores_of(member(json, "validation"), directions);
  record.test = scores_of(member(json, "test"), directions);
  record.curve = curve_of(member(json, "curve"));
  read_member(json, "environment", record.environment);
  read_member(json, "trial", record.trial);
  record.names = names_of(json);
  // clang-format off
  record.other = other_members(json, {
      "format", "status", "error", "config", "seed", "family", "user_code", "evaluations",
      "selection_evaluations", "steps", "iterations", "seconds", "cpu_seconds", "solvable",
      "solved_at", "improved", "fingerprint", "data", "directions", "train", "validation", "test",
      "curve", "environment", "trial", "problem", "method", "label", "stage", "varied"});
  // clang-format on
  return record;
}

}  // namespace

const char* name_of(Part part) {
  return part == Part::train ? "train" : part == Part::validation ? "validation" : "test";
}

const char* name_of(Stage stage) {
  return stage == Stage::main ? "main" : stage == Stage::tune ? "tune" : "confirm";
}

Json number_json(double number) {
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return std::isnan(number) ? Json() : Json(number);
}

double number_of(const Json& json) {
  if (json.is_number()) return json.get<double>();
  if (json.is_null()) return NAN;
  return json == "Infinity" ? infinity : json == "-Infinity" ? -infinity : json.get<double>();
}

void from_json(const Json& json, DataSummary& data) {
  data = {.other = other_members(json, {"notes", "splits", "resampled"})};
  read_member(json, "notes", data.notes);
  read_member(json, "resampled", data.resampled);
  if (const Json& splits = member(json, "splits"); !splits.is_null()) {
    std::array<std::size_t, 3>& rows = data.splits.emplace();
    for (std::size_t i = 0; i < parts.size(); ++i) read_member(splits, name_of(parts[i]), rows[i]);
  }
}

void to_json(Json& json, const Record& record) {
  json = record.other;
  json["format"] = record_format;
  json["status"] = record.failed() ? "failed" : "ok";
  if (record.error) json["error"] = *record.error;
  json["config"] = record.config;
  json["seed"] = record.seed;
  json["family"] = name_of(record.family);
  json["user_code"] = record.user_code;
  json["evaluations"] = count_json(record.evaluations);
  if (record.selection_evaluations)
    json["selection_evaluations"] = count_json(*record.selection_evaluations);
  if (record.steps) json["steps"] = count_json(*record.steps);
  json["iterations"] = record.iterations;
  json["seconds"] = record.seconds;
  json["cpu_seconds"] = record.cpu_seconds;
  json["solvable"] = record.solvable;
  json["solved_at"] = record.solved_at ? count_json(*record.solved_at) : Json();
  if (record.improved) json["improved"] = *record.improved;
  json["fingerprint"] = record.fingerprint.empty() ? Json() : Json(record.fingerprint);
  json["data"] = record.data ? data_json(*record.data) : Json();
  Json directions = Json::object();
  for (const Part part : parts) {
    const std::optional<Scores>& scores = record.scores(part);
    json[name_of(part)] = scores ? scores_json(*scores, directions) : Json();
  }
  json["directions"] = std::move(directions);
  json["curve"] = curve_json(record.curve);
  json["environment"] = record.environment;
  if (!record.trial.empty()) json["trial"] = record.trial;
  if (!record.names) return;
  json["problem"] = record.names->problem;
  json["method"] = record.names->method;
  json["label"] = record.names->label;
  json["stage"] = name_of(record.names->stage);
  json["varied"] = record.names->varied;
}

void from_json(const Json& json, Record& record) {
  require_format(json, record_format, "a record");
  try {
    record = record_of(json);
    if (json["format"] == 1) upgrade_format_1(record);
  } catch (const Json::exception& error) {
    throw InputError(std::string("a record is damaged: ") + error.what());
  }
}

}  // namespace brood::records

#include "report/records.hpp"

#include <cmath>

#include "brood/core/random.hpp"
#include "brood/system/files.hpp"

namespace brood::testing {
namespace {

Json record_of(const Runs& runs, std::uint64_t seed) {
  const std::string hash = hash_bytes(runs.label + runs.problem);
  Random random(seed, Purpose::statistics, std::stoul(hash.substr(0, 8), nullptr, 16));
  Json record = {{"format", 2},
                 {"status", "ok"},
                 {"family", runs.trainer == "ga"            ? "genetic"
                            : runs.trainer.ends_with("_es") ? "strategy"
                                                            : "gradient"},
                 {"directions", {{"accuracy", "higher"}, {"loss", "lower"}}},
                 {"problem", runs.problem},
                 {"label", runs.label},
                 {"method", runs.method.empty() ? runs.label : runs.method},
                 {"stage", runs.stage},
                 {"varied", runs.varied},
                 {"seed", seed},
                 {"evaluations", runs.budget},
                 {"cpu_seconds", runs.budget / 1e4},
                 {"solvable", false}};
  if (runs.plugin) record["user_code"] = {"trainer.mutation"};
  record["config"]["problem"]["name"] = runs.problem;
  record["config"]["trainer"] = runs.varied;
  record["config"]["trainer"]["name"] = runs.trainer;
  record["config"]["budget"]["evaluations"] = runs.budget;
  for (const char* part : {"train", "validation", "test"}) {
    const double accuracy = runs.accuracy + runs.noise * random.normal();
    record[part] = {{"accuracy", accuracy}, {"loss", 1 - accuracy}};
  }
  for (const double share : {0.01, 0.1, 1.0}) {
    Json& curve = record["curve"];
    curve["evaluations"].push_back(share * runs.budget);
    curve["cpu_seconds"].push_back(share * runs.budget / 1e4);
    curve["loss"].push_back(record["validation"]["loss"].get<double>() / std::sqrt(share));
    for (const char* key : {"diversity", "success"})
      curve[key].push_back(runs.trainer == "ga" ? Json(0.5 - 0.4 * share) : Json());
  }
  return record;
}

}  // namespace

std::vector<Json> records_of(const std::vector<Runs>& all) {
  std::vector<Json> records;
  for (const Runs& runs : all)
    for (std::uint64_t i = 0; i < runs.seeds; ++i)
      records.push_back(record_of(runs, runs.first_seed + i));
  return records;
}

void fail(Json& record, const std::string& error) {
  record.update({{"status", "failed"}, {"error", error}, {"evaluations", 0}});
  for (const char* key : {"train", "validation", "test", "solved_at"}) record[key] = nullptr;
}

void train_only(Json& record, double solved_at, double loss) {
  record["validation"] = record["test"] = nullptr;
  record["train"]["loss"] = loss;
  record["solvable"] = true;
  record["solved_at"] = solved_at > 0 ? Json(solved_at) : Json();
}

store::Results study_of(const std::vector<Json>& records, const std::vector<StudyInfo>& infos) {
  store::Collector collector;
  for (const Json& record : records) collector.add(record.get<records::Record>());
  return std::move(collector).finish(infos);
}

}  // namespace brood::testing

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brood/core/json.hpp"
#include "brood/records/config.hpp"
#include "brood/records/metric.hpp"
#include "brood/sdk/traits.hpp"

// What a run leaves behind. docs/formats.md describes its JSON.
namespace brood::records {

inline constexpr int record_format = 2;

enum class Part { train, validation, test };
enum class Stage { main, tune, confirm };

const char* name_of(Part part);
const char* name_of(Stage stage);

/// Arrays of equal length, with NaN where a value does not apply.
struct Curve {
  std::vector<double> evaluations{};
  std::vector<double> cpu_seconds{};
  std::vector<double> loss{};
  std::vector<double> diversity{};
  std::vector<double> success{};
  std::map<std::string, std::vector<double>> metrics{};  ///< The user's own, by name.
};

/// What was understood of a problem's data.
struct DataSummary {
  std::vector<std::string> notes{};
  std::optional<std::array<std::size_t, 3>> splits{};  ///< The rows of each Part.
  bool resampled = false;       ///< Whether each seed draws its own split of the same rows.
  Json other = Json::object();  ///< `task`, `rows`, `inputs`, `ignored` and any further keys.
};

struct Environment {
  std::string version{};
  std::string cpu{};
  std::string simd{};
  std::size_t threads = 1;
};

/// What a sweep calls a trial.
struct Names {
  std::string problem{};
  std::string method{};
  std::string label{};
  Stage stage = Stage::main;
  Json varied = Json::object();  ///< The settings that vary within the method, by dotted name.
};

struct Record {
  std::optional<std::string> error{};  ///< Why the run failed, if it did.
  Config config{};
  std::uint64_t seed = 0;
  TrainerFamily family = TrainerFamily::other;  ///< The trainer's.
  /// The components that are the user's own code, from a plugin or compiled in, each by the key
  /// that holds it in the config: "problem", "trainer", "trainer.mutation".
  std::vector<std::string> user_code{};

  double evaluations = 0;
  /// What choosing the model cost, beyond `evaluations`.
  std::optional<double> selection_evaluations{};
  std::optional<double> steps{};  ///< The environment steps of training.
  std::uint64_t iterations = 0;
  double seconds = 0;
  double cpu_seconds = 0;

  bool solvable = false;
  std::optional<double> solved_at{};
  std::optional<bool> improved{};  ///< Whether the model is better than the first one.
  std::string fingerprint{};       ///< Empty if the run failed.
  std::optional<DataSummary> data{};
  std::optional<Scores> train{};
  std::optional<Scores> validation{};
  std::optional<Scores> test{};
  Curve curve{};
  Environment environment{};

  // Only in a sweep.
  std::string trial{};
  std::optional<Names> names{};

  Json other = Json::object();  ///< Any further keys, kept as they are.

  bool failed() const { return error.has_value(); }
  const std::optional<Scores>& scores(Part part) const {
    return part == Part::train ? train : part == Part::validation ? validation : test;
  }
};

/// Writes the newest format.
void to_json(Json& json, const Record& record);
/// Reads any format, and a record of which some keys were left out. Throws InputError.
void from_json(const Json& json, Record& record);
void from_json(const Json& json, DataSummary& data);

/// JSON has no infinities, so they are the strings "Infinity" and "-Infinity". NaN is null.
Json number_json(double number);
double number_of(const Json& json);

}  // namespace brood::records

#include "brood/plugins/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "brood/core/error.hpp"
#include "brood/plugins/isolated.hpp"
#include "brood/plugins/probe.hpp"
#include "brood/plugins/thread_check.hpp"
#include "brood/run/run.hpp"

namespace brood {
namespace {

using Rule = Watch::Rule;

bool is_operator(Kind kind) { return kind != Kind::trainer && kind != Kind::problem; }

/// A component under check, and the short run that exercises it. Each rule is a method that throws
/// Failure or returns a remark.
class Subject {
 public:
  Subject(const Registry& registry, Kind kind, const Spec& spec) : kind_(kind) {
    registry.find(kind, spec.name);
    for (Registry::Entry entry : registry.entries()) {
      const auto create = entry.create;
      if (entry.kind == Kind::trainer)
        entry.create = [=, this] { return probe_trainer(create(), watch_); };
      else if (is_operator(kind) && entry.kind == kind && entry.name == spec.name)
        entry.create = [=, this] { return probe_operator(kind, create(), watch_); };
      registry_.add(std::move(entry));
    }
    choose_run(spec);
  }

  bool differentiable() const { return plan_.facts.differentiable; }

  std::string same_key() {
    const auto traced = [&] { return trace(plan_, Rule::same_key); };
    const std::string first = isolated(traced);
    if (isolated(traced) != first)
      throw Failure("one seed gave two results; draw only from the Random that brood provides");
    if (isolated([&] { return traced(), traced(); }) != first)
      throw Failure("a run changes the next one; keep nothing in a static or a global");
    return {};
  }

  std::string threads() {
    return isolated([&] {
      watch_.rule = kind_ == Kind::problem ? Rule::parallel_loss : Rule::threads;
      result(plan_);
      watch_.rule = Rule::none;
      if (result(plan_, 1, {.threads = 4}) != result(plan_)) throw Failure(shared_memory_fault);
      // As in a sweep, where even the serial calls of different runs meet.
      if (kind_ != Kind::problem &&
          !survives_racing(2, [&](std::size_t seed) { return result(plan_, seed + 1); }))
        throw Failure("runs side by side disturb each other; keep nothing in a static or a global");
      return "";
    });
  }

  std::string valid_output() { return keeps(plan_, Rule::valid_output); }
  std::string inputs_untouched() { return keeps(plan_, Rule::inputs_untouched); }
  std::string gradient() { return keeps(plan_, Rule::gradient); }

  std::string checkpoint() {
    const std::string whole = isolated([&] { return trace(plan_, Rule::none); });
    struct Scratch {
      std::filesystem::path file = std::filesystem::temp_directory_path() /
                                   fmt::format("brood-check-{:08x}", std::random_device()());
      ~Scratch() { std::remove(file.c_str()); }
    } const scratch;
    // Several stops, since what is lost at one may happen not to matter there.
    for (const std::size_t iteration : {1, 2, 5, 6, 11, 17})
      if (iteration < iterations())
        isolated([&] {
          watch_.stop_after = iteration;
          return trace(plan_, Rule::none, {.checkpoint = scratch.file, .stop = &watch_.stop});
        });
    if (isolated([&] { return trace(plan_, Rule::none, {.checkpoint = scratch.file}); }) != whole)
      throw Failure(fmt::format("a run that was stopped and resumed gave another result; {}",
                                where_state_belongs()));
    return {};
  }

  std::string small_sizes() {
    std::vector<int> refused;
    for (const int size : {2, 3, 5, 7, 25}) {
      Json request = request_;
      if (plan_.config["trainer"].contains("population")) request["trainer"]["population"] = size;
      if (size <= 3) request["network"]["hidden"] = std::vector<int>(size - 1, 1);
      try {
        keeps(planner_.plan(request), Rule::valid_output);
      } catch (const InputError&) {
        refused.push_back(size);
      } catch (const Failure& failure) {
        throw Failure(fmt::format("with a population of {}: {}", size, failure.what()));
      }
    }
    return refused.empty() ? "" : fmt::format("it refuses {}", fmt::join(refused, ", "));
  }

  std::string cost() {
    return isolated([&] {
      watch_.rule = Rule::cost;
      const Json record = run(plan_, 1).record;
      const double evaluation =
          record.at("cpu_seconds").get<double>() / record.at("evaluations").get<double>();
      std::vector<double>& times = watch_.seconds_per_child;
      if (times.empty())
        return fmt::format("{:.2f} µs per evaluation of {} genes", evaluation * 1e6,
                           plan_.facts.weights);
      std::ranges::sort(times);
      return fmt::format("{:.0f} ns per child of {} genes", times[times.size() / 2] * 1e9,
                         plan_.facts.weights);
    });
  }

 private:
  /// A problem is trained by the GA. Anything else trains on the first problem that suits it.
  void choose_run(const Spec& spec) {
    request_["trainer"] = {{"name", "ga"}, {"population", is_operator(kind_) ? 24 : 8}};
    (is_operator(kind_) ? request_["trainer"] : request_)[name_of(kind_)] = json_of(spec);
    if (kind_ == Kind::trainer) request_["network"]["hidden"] = {5, 3};
    std::vector<std::string> problems{"cartpole", "spirals", "multiplication"};
    for (bool planned = false; !planned; problems.pop_back()) {
      if (kind_ != Kind::problem) request_["problem"] = problems.back();
      try {
        plan_ = planner_.plan(request_);
        planned = true;
      } catch (const Unsuited&) {
        if (problems.size() == 1) throw;
      }
    }
    request_["budget"][plan_.profile.counts_epochs ? "epochs" : "generations"] = iterations();
    plan_ = planner_.plan(request_);
  }

  // Only a problem may be slow by nature, so it gets shorter runs and no time limit.
  std::size_t iterations() const { return kind_ == Kind::problem ? 4 : 32; }
  std::string isolated(const std::function<std::string()>& work) const {
    constexpr int cpu_seconds = 10;
    return run_isolated(work, kind_ == Kind::problem ? 0 : cpu_seconds);
  }

  const char* where_state_belongs() const {
    if (kind_ == Kind::trainer) return "list every member that step() changes in archive()";
    if (kind_ == Kind::problem) return "keep nothing between calls";
    return "keep what changes in the state that needs() asks for";
  }

  /// What must be equal in equal runs.
  static std::string result(const Plan& plan, std::uint64_t seed = 1,
                            const RunOptions& options = {}) {
    const Outcome outcome = run(plan, seed, options);
    if (outcome.interrupted) return {};
    const Json& record = outcome.record;
    if (record.at("status") != "ok") throw Failure(record.at("error").get<std::string>());
    return dump_json({record.at("fingerprint"), record.at("train"), record.at("evaluations")});
  }

  std::string trace(const Plan& plan, Rule rule, const RunOptions& options = {}) {
    watch_.rule = rule;
    watch_.tracing = true;
    const std::string ending = result(plan, 1, options);
    return ending + watch_.model_hash + watch_.children_hash;
  }

  std::string keeps(const Plan& plan, Rule rule) {
    isolated([&] { return trace(plan, rule); });
    return {};
  }

  Kind kind_;
  Watch watch_;
  Registry registry_;
  Planner planner_{registry_};
  Json request_;
  Plan plan_;
};

const char* valid_output_rule(Kind kind) {
  switch (kind) {
    case Kind::selection: return "every slot gets a parent";
    case Kind::elitism: return "every place gets a distinct survivor";
    case Kind::problem: return "a run ends with a finite loss";
    default: return "every gene is written and finite";
  }
}

}  // namespace

bool check_component(const Registry& registry, Kind kind, const Spec& spec,
                     const std::function<void(const Finding&)>& report) {
  Subject subject(registry, kind, spec);
  bool all_kept = true;
  const auto test = [&](const char* rule, std::string (Subject::*method)(),
                        Finding::Verdict success = Finding::Verdict::kept) {
    Finding finding{success, rule, {}};
    try {
      finding.detail = (subject.*method)();
    } catch (const Failure& failure) {
      finding = {Finding::Verdict::broken, rule, failure.what()};
      all_kept = false;
    }
    report(finding);
    return finding.verdict != Finding::Verdict::broken;
  };

  // The other rules compare runs, which says nothing unless runs finish and repeat.
  if (!test(valid_output_rule(kind), &Subject::valid_output)) return false;
  if (is_operator(kind) && !test("parents are untouched", &Subject::inputs_untouched)) return false;
  if (!test("the same key gives the same result", &Subject::same_key)) return false;
  test("one thread equals many", &Subject::threads);
  test("state survives a checkpoint", &Subject::checkpoint);
  if (kind != Kind::problem)
    test("odd and tiny populations and networks work", &Subject::small_sizes);
  else if (subject.differentiable())
    test("the gradient matches finite differences", &Subject::gradient);
  test("cost", &Subject::cost, Finding::Verdict::measured);
  return all_kept;
}

}  // namespace brood

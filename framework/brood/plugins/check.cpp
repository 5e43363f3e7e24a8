#include "brood/plugins/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "brood/core/error.hpp"
#include "brood/plugins/check_run.hpp"
#include "brood/plugins/worker.hpp"

namespace brood {
namespace {

using Rule = Watch::Rule;

/// A component under check, and the short run that exercises it. Each rule is a method that throws
/// Failure or returns a remark.
class Subject {
 public:
  Subject(const Registry& registry, Kind kind, const Spec& spec,
          std::vector<std::string> worker_command)
      : registry_(with_architecture_problem(registry)),
        kind_(kind),
        name_(registry.find(kind, spec.name).name),
        worker_command_(std::move(worker_command)) {
    choose_run(spec);
  }

  bool differentiable() const { return plan_.facts.differentiable; }

  std::string same_key() {
    CheckRun traced = run_of(request_, Rule::same_key);
    const std::string first = measure(traced);
    if (measure(traced) != first)
      throw Failure(
          std::string("one seed gave two results; draw only from the Random that brood provides") +
          (needs_worker(plan_) ? "" : ", and keep nothing in a static or a global"));
    traced.repeats = 2;
    if (measure(traced) != first)
      throw Failure("a run changes the next one; keep nothing in a static or a global");
    return {};
  }

  std::string threads() { return measure({kind_, name_, request_, CheckRun::Goal::threads}); }
  std::string cost() { return measure({kind_, name_, request_, CheckRun::Goal::cost}); }
  std::string valid_output() { return keeps(request_, Rule::valid_output); }
  std::string inputs_untouched() { return keeps(request_, Rule::inputs_untouched); }
  std::string gradient() { return keeps(request_, Rule::gradient); }

  std::string checkpoint() {
    CheckRun traced = run_of(request_, Rule::none);
    const std::string whole = measure(traced);
    struct Scratch {
      std::filesystem::path file = std::filesystem::temp_directory_path() /
                                   fmt::format("brood-check-{:08x}", std::random_device()());
      ~Scratch() { std::remove(file.c_str()); }
    } const scratch;
    traced.checkpoint = scratch.file;
    // Several stops, since what is lost at one may happen not to matter there.
    for (const std::size_t iteration : {1, 2, 5, 6, 11, 17}) {
      traced.stop_after = iteration;
      if (iteration < iterations()) measure(traced);
    }
    traced.stop_after = 0;
    if (measure(traced) != whole)
      throw Failure(fmt::format("a run that was stopped and resumed gave another result; {}",
                                where_state_belongs()));
    return {};
  }

  std::string small_sizes() {
    std::vector<int> refused;
    for (const int size : {2, 3, 5, 7, 25}) {
      Json request = request_;
      if (plan_.config["trainer"].contains("population")) request["trainer"]["population"] = size;
      if (size <= 3 && !plan_.facts.is_vector())
        request["network"]["hidden"] = std::vector<int>(size - 1, 1);
      try {
        planner_.plan(request);
        keeps(request, Rule::valid_output);
      } catch (const InputError&) {
        refused.push_back(size);
      } catch (const Failure& failure) {
        throw Failure(fmt::format("with a population of {}: {}", size, failure.what()));
      }
    }
    return refused.empty() ? "" : fmt::format("it refuses {}", fmt::join(refused, ", "));
  }

 private:
  /// A problem is trained by the GA. An operator or a trainer gets the first problem that suits it.
  void choose_run(const Spec& spec) {
    request_["trainer"] = {{"name", "ga"}, {"population", is_operator(kind_) ? 24 : 8}};
    Json& owner = is_operator(kind_)       ? request_["trainer"]
                  : kind_ == Kind::network ? request_["network"]
                                           : request_;
    owner[name_of(kind_)] = json_of(spec);
    if (kind_ == Kind::trainer) request_["network"]["hidden"] = {5, 3};
    std::vector<std::string> problems{"sphere", "cartpole", "spirals", "multiplication"};
    if (kind_ == Kind::network) problems = {architecture_problem};
    for (bool planned = false; !planned; problems.pop_back()) {
      if (kind_ != Kind::problem) request_["problem"] = problems.back();
      if (problems.back() == "sphere") request_.erase("network");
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

  // Only a problem may be slow by nature, so it gets shorter runs.
  std::size_t iterations() const { return kind_ == Kind::problem ? 4 : 32; }

  const char* where_state_belongs() const {
    if (kind_ == Kind::trainer) return "list every member that step() changes in archive()";
    if (kind_ == Kind::problem) return "keep nothing between calls";
    if (kind_ == Kind::network) return "keep what lasts an episode in the state of state_size()";
    return "keep what changes in the state that needs() asks for";
  }

  CheckRun run_of(const Json& request, Rule rule) const {
    return {.kind = kind_, .name = name_, .request = request, .rule = rule};
  }

  std::string measure(CheckRun run) {
    run.pipe_copies = planner_.files().pipe_copies();
    return needs_worker(plan_) ? check_in_worker(registry_, run, worker_command_)
                               : check_here(registry_, run);
  }

  std::string keeps(const Json& request, Rule rule) {
    measure(run_of(request, rule));
    return {};
  }

  Registry registry_;
  Kind kind_;
  std::string name_;
  std::vector<std::string> worker_command_;
  Planner planner_{registry_};
  Json request_;
  Plan plan_;
};

const char* valid_output_rule(Kind kind) {
  switch (kind) {
    case Kind::selection: return "every slot gets a parent";
    case Kind::elitism: return "every place gets a distinct survivor";
    case Kind::problem:
    case Kind::network: return "a run ends with a model that has a loss";
    default: return "every gene is written and finite";
  }
}

}  // namespace

bool check_component(const Registry& registry, Kind kind, const Spec& spec,
                     const std::function<void(const Finding&)>& report,
                     const std::vector<std::string>& worker_command) {
  Subject subject(registry, kind, spec, worker_command);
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

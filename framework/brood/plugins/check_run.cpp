#include "brood/plugins/check_run.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "brood/plugins/thread_check.hpp"
#include "brood/plugins/worker.hpp"
#include "brood/run/run.hpp"
#include "brood/system/activity_clock.hpp"

namespace brood {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckRun, kind, name, request, goal, rule, repeats, checkpoint,
                                   stop_after, pipe_copies)

namespace {

using Rule = Watch::Rule;

/// Learns the running sum of a few inputs.
struct RunningSum {
  static constexpr bool yields_name = true;

  static Facts facts() {
    return {.inputs = 2, .outputs = 2, .episodes = 2, .steps = 3, .noisy = true};
  }
  static double loss(Network& network, Random& random) {
    double sum = 0;
    double error = 0;
    for (int step = 0; step < 3; ++step) {
      const std::array input{random.uniform(-1, 1), random.uniform(-1, 1)};
      sum += input[0];
      for (const float output : network.forward(input)) error += std::abs(output - sum);
    }
    return error;
  }
};

/// The registry with a probe around every trainer, and around the operator under check.
Registry with_probes(const Registry& registry, const CheckRun& run, Watch& watch) {
  Registry probed;
  for (Registry::Entry entry : registry.entries()) {
    const auto create = entry.create;
    if (entry.kind == Kind::trainer)
      entry.create = [create, &watch] { return probe_trainer(create(), watch); };
    else if (is_operator(run.kind) && entry.kind == run.kind && entry.name == run.name)
      entry.create = [create, &run, &watch] { return probe_operator(run.kind, create(), watch); };
    probed.add(std::move(entry));
  }
  return probed;
}

/// What must be equal in equal runs.
std::string result(const Plan& plan, std::uint64_t seed = 1, const RunOptions& options = {}) {
  const Outcome outcome = run(plan, seed, options);
  if (outcome.interrupted) return {};
  const Json& record = outcome.record;
  if (record.at("status") != "ok") throw Failure(record.at("error").get<std::string>());
  return dump_json({record.at("fingerprint"), record.at("train"), record.at("evaluations")});
}

std::string trace(const Plan& plan, const CheckRun& run, Watch& watch) {
  watch.rule = run.rule;
  watch.tracing = true;
  watch.stop_after = run.stop_after;
  std::string ending;
  for (int repeat = 0; repeat < run.repeats; ++repeat)
    ending = result(plan, 1, {.checkpoint = run.checkpoint, .stop = &watch.stop});
  return ending + watch.model_hash + watch.children_hash;
}

std::string compare_threads(const Plan& plan, Kind kind, Watch& watch) {
  watch.rule = kind >= Kind::problem ? Rule::parallel_loss : Rule::threads;
  if (kind != Kind::problem || !scores_in_python(plan)) result(plan);  // that one has one thread
  watch.rule = Rule::none;
  if (result(plan, 1, {.threads = 4}) != result(plan)) throw Failure(shared_memory_fault);
  // As in a sweep, where even the serial calls of different runs meet.
  if (kind != Kind::problem &&
      !survives_racing(2, [&](std::size_t seed) { return result(plan, seed + 1); }))
    throw Failure("runs side by side disturb each other; keep nothing in a static or a global");
  return {};
}

std::string cost(const Plan& plan, Watch& watch) {
  watch.rule = Rule::cost;
  const Json record = run(plan, 1).record;
  const double evaluation =
      record.at("cpu_seconds").get<double>() / record.at("evaluations").get<double>();
  std::vector<double>& times = watch.seconds_per_child;
  if (times.empty())
    return fmt::format("{:.2f} µs per evaluation of {} genes", evaluation * 1e6,
                       plan.facts.weights);
  std::ranges::sort(times);
  return fmt::format("{:.0f} ns per child of {} genes", times[times.size() / 2] * 1e9,
                     plan.facts.weights);
}

}  // namespace

Registry with_architecture_problem(Registry registry) {
  Registry own;
  own.add<RunningSum>(architecture_problem, "");
  Registry::Entry entry = own.entries().front();
  entry.user_code = false;
  registry.add(std::move(entry));
  return registry;
}

std::string check_here(const Registry& registry, const CheckRun& run) try {
  Watch watch;
  const Registry probed = with_probes(with_architecture_problem(registry), run, watch);
  Planner planner(probed);
  planner.files().use_pipe_copies(run.pipe_copies);
  const Plan plan = planner.plan(run.request);
  if (run.goal == CheckRun::Goal::threads) return compare_threads(plan, run.kind, watch);
  return run.goal == CheckRun::Goal::cost ? cost(plan, watch) : trace(plan, run, watch);
} catch (const std::exception& error) {
  throw Failure(error.what());
} catch (...) {
  throw Failure("it threw something that is not a std::exception");
}

std::string check_in_worker(const Registry& registry, const CheckRun& run,
                            const std::vector<std::string>& worker_command) {
  // Only a problem may be slow by nature.
  const double longest_silence = run.kind == Kind::problem ? 300 : 10;
  WorkerProcess worker(worker_command, WorkerManifest::of(registry));
  ActivityClock clock(worker.id());
  double silence = 0;
  const WorkerProcess::Reply reply = worker.call(encode_message(run), [&] {
    silence += clock.lap();
    if (worker.signals().heartbeat.exchange(false)) silence = 0;
    return silence < longest_silence;
  });
  if (reply.exit) throw Failure("it " + reply.exit->text());
  if (!reply.value)
    throw Failure(fmt::format("no progress in {} seconds; an endless loop?", longest_silence));
  const Json answer = decode_message(*reply.value);
  if (answer.contains("error")) throw Failure(answer["error"].get<std::string>());
  return answer.at("result");
}

Json answer_check(const Registry& registry, const Json& run) {
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  try {
    return {{"result", check_here(registry, run.get<CheckRun>())}};
  } catch (const Failure& failure) {
    return {{"error", failure.what()}};
  }
}

}  // namespace brood

#include "brood/run/meter.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "brood/core/error.hpp"
#include "brood/network/initialise.hpp"

namespace brood {
namespace {

constexpr std::size_t gradient_passes = 3;

float finite_or_nan(float loss) {
  return std::isfinite(loss) ? loss : std::numeric_limits<float>::quiet_NaN();
}

Facts with_rows_of(const Task& task, Facts facts) {
  if (task.training_rows() > 0) facts.rows = task.training_rows();
  return facts;
}

void require(bool holds, const char* rule) {
  if (!holds) throw Failure(std::string("wrong call of the evaluator: ") + rule);
}

}  // namespace

Meter::Meter(Task& task, Facts facts, NetworkSettings network, double budget, std::size_t threads)
    : task_(task),
      facts_(with_rows_of(task, std::move(facts))),
      network_(std::move(network)),
      passes_per_evaluation_(static_cast<double>(std::max<std::size_t>(facts_.rows, 1))),
      limit_(static_cast<std::uint64_t>(
          budget > 0 ? std::clamp(std::round(budget * passes_per_evaluation_), 1.0, 0x1p63)
                     : 0x1p63)),
      batch_size_(facts_.batch_of(0)),
      counters_(threads) {
  task_.workers = {threads};
  facts_.inputs = layout().inputs();
  facts_.outputs = layout().outputs();
  facts_.weights = layout().size();
}

void Meter::initialise(Genes genes, Random& random) const {
  check(genes);
  brood::initialise(layout(), network_, genes, random);
}

void Meter::draw_batch(std::size_t size, std::uint64_t number) {
  size = facts_.batch_of(size);
  if (size == batch_size_ && (number == batch_number_ || size == facts_.rows)) return;
  batch_size_ = size;
  batch_number_ = number;
  task_.draw_batch(size, number);
}

float Meter::loss(ConstGenes genes, std::span<float> cases) const {
  check(genes, cases);
  charge(batch_size_);
  return finite_or_nan(task_.loss(genes, cases));
}

void Meter::serve(std::span<LossRequest> requests) const {
  for (const LossRequest& each : requests) check(each.genes, each.cases);
  charge(requests.size() * batch_size_);
  task_.losses(requests);
  for (LossRequest& each : requests) each.loss = finite_or_nan(each.loss);
}

float Meter::gradient(ConstGenes genes, Genes gradient) const {
  require(facts_.differentiable, "this problem has no gradient");
  require(gradient.size() == genes.size(), "a gradient is as long as a genome");
  check(genes);
  charge(gradient_passes * batch_size_);
  return finite_or_nan(task_.gradient(genes, gradient));
}

void Meter::activations(ConstGenes genes, std::size_t rows, std::span<float> out) const {
  require(rows <= batch_size_ && out.size() >= layout().neurons() * rows,
          "activations need rows in the batch, and room for every neuron");
  check(genes);
  charge(rows);
  task_.activations(genes, rows, out);
}

void Meter::output_gradient(ConstGenes genes, std::size_t output, std::size_t rows,
                            Genes gradient) const {
  require(rows <= batch_size_ && output < facts_.outputs && gradient.size() == genes.size(),
          "an output gradient needs an output, rows in the batch, and room for every gene");
  check(genes);
  charge(gradient_passes * rows);
  task_.output_gradient(genes, output, rows, gradient);
}

std::unique_ptr<Descent> Meter::descent(ConstGenes start, const DescentSettings& settings) {
  require(facts_.differentiable, "this problem has no gradient");
  check(start);
  return task_.descent(start, settings, *this);
}

std::size_t Meter::take(std::size_t cases) {
  const std::size_t taken = std::max<std::size_t>(fitting(cases, gradient_passes), 1);
  counters_.front().passes += gradient_passes * taken;
  return taken;
}

std::size_t Meter::fitting(std::size_t calls, std::size_t passes_each) const {
  const std::uint64_t left = limit_ - std::min(limit_, passes());
  return std::min<std::uint64_t>(calls, (left + passes_each - 1) / passes_each);
}

std::uint64_t Meter::passes() const {
  std::uint64_t total = 0;
  for (const Counter& counter : counters_) total += counter.passes;
  return total;
}

void Meter::check(ConstGenes genes, std::span<float> cases) const {
  require(genes.size() == facts_.weights, "a genome has layout().size() genes");
  require(cases.empty() || cases.size() == batch_size_, "cases must be batch_size() long");
}

void Meter::charge(std::size_t passes) const {
  counters_[task_.workers.current()].passes += passes;
}

void Meter::run_ranges(std::size_t count, std::size_t cost, const void* work,
                       RangeCall call) const {
  task_.workers.run_ranges(count, cost, work, call);
}

/// Nobody can say beforehand what a user's operator or fitness function costs, so the first group
/// is timed. That decides who does the work next time, and changes no result.
void Meter::run_groups(std::size_t count, std::size_t cost, const void* work,
                       RangeCall call) const {
  const Workers& workers = task_.workers;
  std::size_t* measured = nullptr;
  if (workers.threads > 1 && !Workers::in_shared_loop()) {
    constexpr std::size_t unknown = 1'000'000;
    measured = &measured_costs_.try_emplace(call, unknown).first->second;
    cost = std::max(cost, *measured);
  }

  const std::size_t each = workers.share(count, cost) ? count / workers.threads : count;
  const std::size_t size =
      task_.gains_from_group(std::min(each, largest_group)) ? largest_group : 1;
  workers.for_each((count + size - 1) / size, std::min(size, count) * cost, [&](std::size_t i) {
    const std::size_t end = std::min(count, (i + 1) * size);
    if (i > 0 || measured == nullptr) return call(work, i * size, end);
    const auto started = std::chrono::steady_clock::now();
    call(work, 0, end);
    // Half of a fast core's multiply-adds, since a first group runs cold.
    constexpr std::size_t per_nanosecond = 64;
    *measured = per_nanosecond *
                std::chrono::nanoseconds(std::chrono::steady_clock::now() - started).count() / end;
  });
}

void Meter::archive(Archive& archive) {
  std::uint64_t total = passes();
  std::uint64_t size = batch_size_;
  std::uint64_t number = batch_number_;
  archive(total, size, number);
  for (Counter& counter : counters_) counter.passes = std::exchange(total, 0);
  draw_batch(size, number);
}

}  // namespace brood

#include "brood/backends/cpu.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "brood/core/heartbeat.hpp"

namespace brood {
namespace {

/// Room for a group. It is not cleared, since most groups of a large network hold one item.
template <class Item>
union GroupOf {
  GroupOf() {}  // NOLINT(modernize-use-equals-default): a default would be deleted
  Item items[largest_group];
};

}  // namespace

CpuBackend::CpuBackend(const Task& task, const Bounds& bounds)
    : task_(task), bounds_(bounds), best_of_thread_(task.workers.threads) {}

void CpuBackend::evaluate(WriteCandidates write, std::size_t cost, Scores& scores,
                          BestCandidate* best) {
  if (best != nullptr)
    for (BestCandidate& own : best_of_thread_) own.loss = best->loss, own.index = 0;

  for_each_group(scores.scored(), cost, [&](std::size_t begin, std::size_t end) {
    GroupOf<Genes> written;
    GroupOf<LossRequest> requests;
    const std::span group(requests.items, end - begin);
    write(begin, {written.items, group.size()});
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (!bounds_.empty()) bounds_.clip(written.items[i]);
      group[i] = {written.items[i], scores.cases(begin + i), 0, 0, scores.metrics(begin + i)};
    }
    task_.losses(group);
    heartbeat();
    for (std::size_t i = 0; i < group.size(); ++i) scores.losses()[begin + i] = group[i].exact_loss;

    if (best == nullptr) return;
    const auto leader = std::ranges::min_element(
        group, [](double a, double b) { return better(a, b); }, &LossRequest::exact_loss);
    const std::size_t index = begin + (leader - group.begin());
    BestCandidate& own = best_of_thread_[task_.workers.current()];
    if (own.loses_to(leader->exact_loss, index)) own.take(*leader, index);
  });

  if (best == nullptr) return;
  BestCandidate* winner = &best_of_thread_.front();
  for (BestCandidate& own : best_of_thread_)
    if (winner->loses_to(own.loss, own.index)) winner = &own;
  if (better(winner->loss, best->loss)) std::swap(*best, *winner);
}

std::optional<double> CpuBackend::evaluate(const LowRankChildren& children, Scores& scores,
                                           BestCandidate* best) {
  const std::span<double> losses = scores.losses().first(scores.scored());
  if (losses.empty()) return std::nullopt;
  const std::optional<double> work = task_.low_rank_losses(children, losses, scores.cases());
  if (!work || best == nullptr) return work;
  if (const auto leader = std::ranges::min_element(losses, better); better(*leader, best->loss)) {
    best->loss = *leader;
    best->genes.resize(children.base.size());
    children.write(leader - losses.begin(), best->genes);
  }
  return work;
}

/// Nobody can say beforehand what a user's operator or fitness function costs, so the first group
/// is timed. That decides who does the work next time.
void CpuBackend::for_each_group(std::size_t count, std::size_t cost, RangeWork work) const {
  const Workers& workers = task_.workers;
  std::size_t* measured = nullptr;
  if (workers.threads > 1 && count > 1 && !Workers::in_shared_loop()) {
    measured = &measured_costs_.try_emplace(cost, costs::unknown_call).first->second;
    cost = std::max(cost, *measured);
  }

  const std::size_t each = workers.share(count, cost) ? count / workers.threads : count;
  const std::size_t size =
      task_.gains_from_group(std::min(each, largest_group)) ? largest_group : 1;
  workers.for_each((count + size - 1) / size, std::min(size, count) * cost, [&](std::size_t i) {
    const std::size_t end = std::min(count, (i + 1) * size);
    if (i > 0 || measured == nullptr) return work(i * size, end);
    const auto started = std::chrono::steady_clock::now();
    work(0, end);
    *measured = costs::per_nanosecond *
                std::chrono::nanoseconds(std::chrono::steady_clock::now() - started).count() / end;
  });
}

}  // namespace brood

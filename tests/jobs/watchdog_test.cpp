// The rule for hung trials, in simulated time.
#include "brood/jobs/watchdog.hpp"

#include <cmath>
#include <future>

#include "brood/jobs/memory_gate.hpp"
#include "support/catch.hpp"

using namespace brood;
using namespace brood::jobs;

namespace {

constexpr double never = INFINITY;

Plan plan_of(const char* request) {
  static const Registry registry = builtin_registry();
  return Planner(registry).plan(Json::parse(request));
}

const char* const small = R"({"problem": "xor", "trainer": "ga:population=16"})";
const char* const timed =
    R"({"problem": "xor", "trainer": "ga:population=16", "budget": {"seconds": 1}})";

/// When a run is killed that has a heartbeat every `gap` seconds until `hangs_at`.
double killed_at(const char* request, double gap, double hangs_at, double ends_at = 5000,
                 double stall_seconds = 0, double known_gap = -1) {
  constexpr double tick = 0.0625;
  Pace pace{known_gap};
  Watchdog watchdog(plan_of(request), stall_seconds, pace);
  for (int ticks = 1; ticks * tick < ends_at; ++ticks) {
    const double now = ticks * tick;
    if (watchdog.advance(tick, now <= hangs_at && std::fmod(now, gap) < tick)) return now;
  }
  return never;
}

Approx near(double seconds) { return Approx(seconds).margin(1); }

}  // namespace

TEST_CASE("a run that hangs is killed after 30 seconds, or a hundred of its longest gaps") {
  CHECK(killed_at(small, 0.001, 10) == near(10 + 30));
  CHECK(killed_at(small, 2, 10) == near(10 + 200));
  CHECK(killed_at(small, 0.001, 0) == near(300));
  // Other trials have shown that this problem's first evaluation is quick.
  CHECK(killed_at(small, 0.001, 0, 5000, 0, 0.01) == near(30));
}

TEST_CASE("a slow run is not killed") {
  for (const double gap : {0.001, 1.0, 45.0, 280.0}) CHECK(killed_at(small, gap, never) == never);
  // A covariance of 2,000 weights takes minutes to decompose.
  CHECK(killed_at(R"({"problem": "xor", "trainer": "cma_es", "network": {"hidden": [500]}})", 0.001,
                  1, 300) == never);
  // Its first generation outlasts the time budget.
  CHECK(killed_at(timed, 4, never, 16 * 4 * 2) == never);
}

TEST_CASE("the children that a resumed run breeds say nothing of how long an evaluation takes") {
  for (const bool resuming : {true, false}) {
    Pace pace;
    Watchdog watchdog(plan_of(small), 0, pace);
    watchdog.advance(0.05, true, resuming);
    CHECK(watchdog.advance(100, false, resuming).has_value() == !resuming);
  }
}

TEST_CASE("a run is killed sooner once its time budget is spent, even if it goes on evaluating") {
  CHECK(killed_at(timed, 0.001, 0.5) == Approx(0.5 + 6.25).margin(1));
  CHECK(killed_at(timed, 0.001, never) < 60);
}

TEST_CASE("the user's limit replaces the rule") {
  CHECK(killed_at(small, 2, 10, 5000, 3) == near(13));
  CHECK(killed_at(small, 400, never, 5000, 500) == never);
  CHECK(killed_at(timed, 0.001, 0, 5000, never) == never);
}

TEST_CASE("work runs side by side only while it fits in memory") {
  MemoryGate gate(10);
  std::atomic<int> held = 0;
  std::atomic<int> overfull = 0;
  std::vector<std::future<void>> threads;
  for (const int bytes : {3, 4, 6, 7, 25})
    threads.push_back(std::async(std::launch::async, [&, bytes] {
      for (int turn = 0; turn < 50; ++turn) {
        const MemoryGate::Reservation reservation(gate, bytes);
        if (const int total = held += bytes; total > 10 && total != bytes) ++overfull;
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        held -= bytes;
      }
    }));
  threads.clear();
  CHECK(overfull == 0);
  const MemoryGate::Reservation first(gate, 4);
  const MemoryGate::Reservation second(gate, 5);  // It would wait for ever if they did not fit.
}

#include "brood/run/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "brood/core/error.hpp"
#include "brood/system/channel.hpp"
#include "brood/system/files.hpp"

namespace brood {
namespace {

constexpr int search_format = 1;

class CallersFunction final : public Problem {
 public:
  explicit CallersFunction(Bounds bounds) : bounds_(std::move(bounds)) {}

  void adapt(const Facts&) override {}
  void declare(Parameters&) override {}
  void prepare(const Facts&) override {}
  void network(NetworkSettings&) const override {}
  std::string describe() const override { return {}; }
  std::string show(Network&) const override { return {}; }

  Facts facts() const override {
    return {.why_no_gradient = "the caller scores the candidates",
            .bounds = bounds_,
            .scored_by_caller = true};
  }
  std::shared_ptr<Task> open(const NetworkSettings&, std::uint64_t seed) const override {
    const auto refuse = [](ConstGenes, Random&, std::span<double>) -> double {
      throw Unsuited("only the caller can score this problem, through ask() and tell()");
    };
    return make_vector_task(refuse, {}, facts(), seed);
  }

 private:
  Bounds bounds_;
};

Plan plan_search(Registry& registry, const Bounds& bounds, Json request) {
  if (bounds.empty()) throw InputError("a search needs bounds for at least one gene");
  const std::string name = "scored_by_caller";
  registry.add({.kind = Kind::problem,
                .name = name,
                .create = [bounds] { return std::make_unique<CallersFunction>(bounds); },
                .method = "loss",
                .user_code = false});
  request["problem"] = name;
  const Spec budget = spec_of(value_of(request.value("budget", Json::object())));
  if (std::ranges::none_of(budget.settings, Budget::is_limit, &Setting::key)) {
    request["budget"] = json_of(budget);
    request["budget"]["evaluations"] = 1e15;
  }
  return Planner(registry).plan(request);
}

}  // namespace

Search::Search(const Bounds& bounds, const Json& request, std::uint64_t seed, Registry registry,
               std::size_t threads)
    : registry_(std::make_unique<Registry>(std::move(registry))),
      plan_(plan_search(*registry_, bounds, request)),
      seed_(seed),
      threads_(threads) {
  if (registry_->make<Trainer>(plan_.trainer, plan_.facts)->optimizer() == nullptr)
    throw Unsuited("trainer " + plan_.trainer.name + " does not ask for candidates to be scored");
}

Run& Search::run() {
  if (run_) return *run_;
  Run rebuilt(plan_, seed_, {.threads = threads_});
  const auto ask_again = [&](const std::string& hash) {
    if (hash_of(rebuilt.ask()) != hash)
      throw Failure(
          "the search cannot be restored, since an operator did not repeat its results; it must "
          "draw only from the generator that it is given, and keep nothing between calls");
  };
  if (!snapshot_.empty()) rebuilt.restore(snapshot_);
  for (const Told& told : journal_) {
    ask_again(told.asked);
    take(rebuilt, told.losses);
  }
  if (asked_) ask_again(*asked_);
  return run_.emplace(std::move(rebuilt));
}

template <class Work>
void Search::guarded(const Work& work) try {
  work();
} catch (...) {
  run_.reset();
  throw;
}

const Matrix& Search::ask() {
  Run& running = run();
  if (!asked_ && running.over()) throw InputError("the search is over: it has reached its budget");
  if (!asked_) guarded([&] { asked_ = hash_of(running.ask()); });
  return running.ask();
}

void Search::tell(std::span<const double> losses) {
  if (!asked_) throw InputError("tell() needs an ask() before it, one for each tell()");
  if (const std::size_t count = ask().rows(); losses.size() != count)
    throw InputError(
        fmt::format("ask() gave {} candidates, but tell() got {} losses", count, losses.size()));
  const auto is_nan = [](double loss) { return std::isnan(loss); };
  if (const auto nan = std::ranges::find_if(losses, is_nan); nan != losses.end())
    throw InputError(
        fmt::format("the loss of candidate {} is NaN; tell() them again, with infinity for any "
                    "that has no loss",
                    nan - losses.begin()));

  guarded([&] { take(*run_, losses); });
  journal_.push_back({*std::exchange(asked_, {}), {losses.begin(), losses.end()}});
  // A snapshot costs about a generation. The user's code is run again as little as may be.
  const std::size_t longest_journal = plan_.sources.user_code.empty() ? 64 : 1;
  if (journal_.size() >= longest_journal) take_snapshot();
}

void Search::take(Run& run, std::span<const double> losses) {
  run.tell(losses);
  while (!run.between_generations() && run.ask().rows() == 0) run.tell({});
}

void Search::take_snapshot() {
  if (!run_ || !run_->between_generations()) return;
  snapshot_ = run_->save();
  journal_.clear();
}

std::string Search::hash_of(const Matrix& candidates) const {
  if (plan_.sources.user_code.empty()) return {};
  std::string hashes;
  for (std::size_t i = 0; i < candidates.rows(); ++i)
    hashes += hash_bytes(
        {reinterpret_cast<const char*>(candidates[i].data()), candidates[i].size_bytes()});
  return hash_bytes(hashes);
}

std::string Search::save() {
  take_snapshot();
  Json state{{"format", search_format},
             {"revisions", plan_.sources.revisions},
             {"snapshot", Json::binary({snapshot_.begin(), snapshot_.end()})},
             {"journal", Json::array()}};
  for (const Told& told : journal_) state["journal"].push_back({told.asked, told.losses});
  if (asked_) state["asked"] = *asked_;
  const std::string bytes = encode_message(state);
  return hash_bytes(bytes) + bytes;
}

void Search::restore(std::string_view state) {
  const std::string_view hash = state.substr(0, hash_bytes("").size());
  state.remove_prefix(hash.size());
  if (hash_bytes(state) != hash) throw InputError("the saved search is damaged");
  const Json saved = decode_message(state);
  require_format(saved, search_format, "the saved search");
  for (const auto& [title, revision] : plan_.sources.revisions)
    if (saved.at("revisions").value(title, revision) != revision)
      throw InputError(title + " has changed since this search was saved; continue it with the " +
                       "release of brood that saved it");

  run_.reset();
  const Json::binary_t& snapshot = saved.at("snapshot").get_binary();
  snapshot_.assign(snapshot.begin(), snapshot.end());
  journal_.clear();
  for (const Json& told : saved.at("journal")) journal_.push_back({told.at(0), told.at(1)});
  asked_.reset();
  if (saved.contains("asked")) asked_ = saved["asked"];
}

}  // namespace brood

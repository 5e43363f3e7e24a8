#include "brood/run/search.hpp"

#include "brood/core/error.hpp"

namespace brood {
namespace {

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
  if (!request.contains("budget")) request["budget"] = {{"evaluations", 1e15}};
  return Planner(registry).plan(request);
}

}  // namespace

Search::Search(const Bounds& bounds, const Json& request, std::uint64_t seed, Registry registry)
    : std::unique_ptr<Registry>(std::make_unique<Registry>(std::move(registry))),
      Run(plan_search(**this, bounds, request), seed) {}

}  // namespace brood

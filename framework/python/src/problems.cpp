// A problem whose fitness function takes a whole generation of plain vectors, or of networks.

#include "bindings.hpp"
#include "brood/network/forward.hpp"
#include "components.hpp"

namespace brood::python {
namespace {

/// A copy of some networks, for a fitness function to run.
struct Networks {
  Layout layout;
  std::vector<Floats> genomes;

  /// `inputs` is [network][row][input].
  nb::object forward(nb::handle inputs, std::size_t rows) const {
    nb::object outputs = empty_array<float>(nb::make_tuple(genomes.size(), rows, layout.outputs()));
    const std::size_t in = rows * layout.inputs(), out = rows * layout.outputs();
    const Buffer<const float> from(inputs);
    const Buffer<float> to(outputs);
    const std::span<const float> all = from.items(genomes.size() * in);
    for (std::size_t i = 0; rows > 0 && i < genomes.size(); ++i)
      predict(layout, genomes[i], all.subspan(i * in, in), to.items().subspan(i * out, out));
    return outputs;
  }
};

void take_rows(nb::handle array, std::span<double> rows) {
  std::ranges::copy(Buffer<const double>(array).items(rows.size()), rows.begin());
}

BatchFitness network_fitness(Held function, Layout layout) {
  return [function = std::move(function), layout = std::move(layout)](
             std::span<const ConstGenes> genomes, Random& random, std::span<double> rows) {
    Networks networks{layout, {}};
    for (const ConstGenes genes : genomes)
      networks.genomes.emplace_back(genes.begin(), genes.end());
    with_python(
        [&] { take_rows(call_keyed(*function, random, nb::cast(std::move(networks))), rows); });
  };
}

UserMetric::Role role_named(const std::string& name) {
  return name == "lower"    ? UserMetric::lower_is_better
         : name == "higher" ? UserMetric::higher_is_better
                            : UserMetric::descriptor;
}

Facts facts_from(const Json& stated) {
  Facts facts;
  facts.differentiable = stated.at("differentiable");
  facts.why_no_gradient = "the function was given no gradient";
  facts.episodes = stated.at("episodes");
  facts.noisy = facts.has_validation = stated.at("noisy");
  if (!stated.at("goal").is_null()) facts.goal = stated["goal"];
  for (const Json& metric : stated.at("metrics"))
    facts.metrics.push_back({metric.at(0), role_named(metric.at(1))});
  if (stated.contains("lower")) {
    facts.bounds = {stated["lower"].get<std::vector<double>>(),
                    stated["upper"].get<std::vector<double>>()};
  } else {
    facts.inputs = stated.at("inputs");
    facts.outputs = stated.at("outputs");
    facts.output = activation_named(stated.at("output"));
    facts.steps = stated.at("steps");
  }
  return facts;
}

class PythonProblem final : public PythonComponent<Problem> {
 public:
  using PythonComponent::PythonComponent;

  void prepare(const Facts& facts) override {
    PythonComponent::prepare(facts);
    facts_ = facts_from(with_python([&] { return json_from(bound()->attr("facts")); }));
  }
  Facts facts() const override { return facts_; }
  void network(NetworkSettings&) const override {}
  std::string describe() const override { return {}; }
  std::string show(Network&) const override { return {}; }

  std::shared_ptr<Task> open(const NetworkSettings& settings, std::uint64_t seed) const override {
    const BatchFitness fitness = facts_.is_vector()
                                     ? vector_fitness(bound())
                                     : network_fitness(bound(), layout_of(settings, facts_));
    return make_batch_task(fitness, gradient(), facts_, settings, seed);
  }

 private:
  VectorGradient gradient() const {
    if (!facts_.differentiable) return {};
    return [problem = bound()](ConstGenes genes, Random& random, Genes out) {
      with_python([&] {
        const nb::object slopes =
            call_keyed(problem->attr("gradient"), random, array_of<double>(genes));
        std::ranges::copy(Buffer<const double>(slopes).items(out.size()), out.begin());
      });
    };
  }

  Facts facts_;
};

}  // namespace

BatchFitness vector_fitness(Held function) {
  return [function = std::move(function)](std::span<const ConstGenes> genomes, Random& random,
                                          std::span<double> rows) {
    with_python([&] {
      const nb::object genes = matrix_of<double>(genomes, genomes.size(), genomes.front().size());
      take_rows(call_keyed(*function, random, genes), rows);
    });
  };
}

std::unique_ptr<Component> make_problem(std::shared_ptr<const Definition> definition) {
  return std::make_unique<PythonProblem>(std::move(definition));
}

void bind_networks(nb::module_& module) {
  nb::class_<Networks>(module, "Networks")
      .def("__len__", [](const Networks& networks) { return networks.genomes.size(); })
      .def_prop_ro("inputs", [](const Networks& networks) { return networks.layout.inputs(); })
      .def("genes",
           [](const Networks& networks) {
             return matrix_of<float>(networks.genomes, networks.genomes.size(),
                                     networks.layout.size());
           })
      .def("forward", &Networks::forward);
}

}  // namespace brood::python

#include <set>

#include "brood/sweep/tuning/points.hpp"
#include "brood/sweep/tuning/scheduler.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;
using namespace brood::sweep;
using brood::testing::Sandbox;
using Texts = std::vector<std::string>;

namespace {

const std::string on_xor = "[[problem]]\nname = 'xor'\n[[trainer]]\n";

Study study_of(const std::string& text) {
  const Sandbox folder;
  Registry registry = builtin_registry();
  const Experiment experiment = read_experiment(folder.write("study.toml", text), registry);
  Planner planner(registry);
  Records records({folder.path()});
  return Scheduler(experiment, planner, records).study();
}

Texts each(const Study& study, std::string Series::*member) {
  Texts texts;
  for (const Series& series : study.series) texts.push_back(series.*member);
  return texts;
}

Texts labels(const std::string& text) { return each(study_of(text), &Series::label); }

std::vector<Json> varied(const std::string& text) {
  std::vector<Json> settings;
  for (const Series& series : study_of(text).series) settings.push_back(Json::parse(series.varied));
  return settings;
}

}  // namespace

TEST_CASE("an operator's parameters multiply only that operator's trials") {
  const Study study = study_of("seeds = 3\n" + on_xor + R"(
population = [64, 256]
crossover = ["none", "sbx", { name = "weighted", domination = [0.5, 0.6, 0.8] }]
mutation = { name = "gaussian", sigma = { min = 0.001, max = 1, log = true, steps = 4 } }
[[trainer]]
name = "adam"
label = "Adam"
learning_rate = [0.001, 0.01]
)");
  const Texts names = each(study, &Series::label);
  REQUIRE(names.size() == 2 * 5 * 4 + 2);
  CHECK(std::set(names.begin(), names.end()).size() == names.size());
  CHECK(names[1] == "ga population=64 crossover=none mutation.sigma=0.01");
  CHECK(names[39] == "ga population=256 crossover=weighted:domination=0.8 mutation.sigma=1");
  CHECK(names[40] == "Adam learning_rate=0.001");
  CHECK(study.series[0].trials.size() == 3);
  CHECK(study.info.ranges["ga"]["population"]["values"] == Json{64, 256});
  CHECK(study.info.ranges["ga"]["mutation.sigma"] ==
        Json{{"min", 0.001}, {"max", 1}, {"log", true}});
}

TEST_CASE("different spellings of a configuration are one configuration") {
  CHECK(labels(on_xor + "name = 'adam'\nlearning_rate = [0.1, 1e-1, '0.10']") == Texts{"adam"});
  CHECK(labels(on_xor + "mutation = ['gaussian:sigma=0.1', { name = 'gaussian', sigma = 1e-1 }]")
            .size() == 1);
  CHECK(labels(on_xor + "population = 8\n[[trainer]]\npopulation = 8.0").size() == 1);
  CHECK(study_of("seeds = [4, 2, 4]\n" + on_xor).series[0].trials.size() == 2);
}

TEST_CASE("labels say what tells trainers, operators and problems apart") {
  CHECK(labels(on_xor + "population = 8\ninit = 'he'\n[[trainer]]\npopulation = 16\ninit = 'he'") ==
        Texts{"ga population=8", "ga population=16"});
  CHECK(labels(on_xor + "mutation = ['gaussian:sigma=0.1', 'gaussian:sigma=0.2', 'none']") ==
        Texts{"ga mutation=gaussian:sigma=0.1", "ga mutation=gaussian:sigma=0.2",
              "ga mutation=none"});
  CHECK(labels(on_xor + "preset = ['classic', 'backprop']") == Texts{"classic", "backprop"});
  CHECK(labels(on_xor + "label = 'A'\n[[trainer]]\nlabel = 'B'") == Texts{"A", "B"});
  CHECK(each(study_of("[[problem]]\nname = 'xor'\nbits = [2, 3]"), &Series::problem) ==
        Texts{"xor bits=2", "xor bits=3"});
}

TEST_CASE("a list of widths is one network, and a list of lists is an axis") {
  CHECK(labels(on_xor + "hidden = [4, 2]") == Texts{"ga"});
  CHECK(labels("[[problem]]\nname = 'xor'\nhidden = [[], [4, 2]]") ==
        Texts{"ga hidden=none", "ga hidden=4,2"});
  CHECK(study_of(on_xor + "hidden = { layers = [1, 2], width = 5 }").series[1].identity ==
        study_of(on_xor + "hidden = [5, 5]").series[0].identity);
}

TEST_CASE("the nearest network and budget count") {
  const auto identity = [](const std::string& top, const std::string& problem,
                           const std::string& trainer) {
    return study_of(top + "\n[[problem]]\nname = 'xor'\n" + problem + "\n[[trainer]]\n" + trainer)
        .series[0]
        .identity;
  };
  const std::string near = "budget = { generations = 5 }";
  const std::string far = "budget = { evaluations = 99 }";
  CHECK(identity(far, near, "") == identity(near, "", ""));
  CHECK(identity("", far + "\nhidden = [3]", near + "\nhidden = [7]") ==
        identity(near, "hidden = [7]", ""));
  CHECK(identity(far, "", "") != identity(near, "", ""));
}

TEST_CASE("a file saved on Windows is the same experiment") {
  CHECK(
      labels("\xEF\xBB\xBF[[problem]]\r\nname = 'xor'\r\n[[trainer]]\r\npopulation = [4, 6]\r\n") ==
      Texts{"ga population=4", "ga population=6"});
}

TEST_CASE("a wrong experiment is refused with its line and the cause") {
  const std::string race = "sampler = 'race'\n" + on_xor;
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {"sedes = 3\n" + on_xor, R"(:1: unknown key "sedes"; did you mean "seeds"?)"},
      {"seeds = 0\n" + on_xor, ":1: seeds must be a whole number from 1"},
      {"seeds = 1e12\n" + on_xor, ":1: 1000000000000 seeds are more than the limit"},
      {"confirm_seeds = [3]\n" + on_xor, ":1: confirm_seeds must be fresh"},
      {"sampler = 'sobel'\n" + on_xor, R"(did you mean "sobol"?)"},
      {"budget = { evaluation = 5 }\n" + on_xor, R"(:1: unknown limit "evaluation")"},
      {"budget = { evaluations = -5 }\n" + on_xor, ":1: budget: evaluations must be"},
      {"plugins = ['absent.cpp']\n" + on_xor, "absent.cpp"},
      {"seeds = 3", "there is no [[problem]]"},
      {"[[problem]]\nname = 'xor'\nbits = 0", ":3: problem xor: bits must be"},
      {on_xor + "population = 8\nseeds = 3", ":5: seeds must stand at the top of the file"},
      {on_xor + "population = [8,\n 1]", ":5: trainer ga: population must be"},
      {on_xor + "population = []", ":4: population lists no values"},
      {on_xor + "populaton = 8", R"(did you mean "population"?)"},
      {on_xor + "crossover = ['none',\n'unifrom']", R"(:5: unknown crossover "unifrom")"},
      {on_xor + "[trainer.mutation]\nname = 'gaussian'\nsigma = -1",
       ":6: mutation gaussian: sigma"},
      {on_xor + "mutation = { sigma = 1 }", ":4: mutation needs a name"},
      {on_xor + "init_range = { min = 1, max = 2 }", ":4: the range of init_range needs steps"},
      {on_xor + "population = { min = 9, max = 3 }", "needs min below max"},
      {on_xor + "population = 4\nelitism = 'best:count=9'", ":5: "},
      {on_xor + "preset = 'clasic'", R"(:4: unknown preset "clasic")"},
      {on_xor + "population = [4, 8]\nsplit_by = 'crossover'", ":5: split_by: unknown list"},
      {on_xor + "population = ", ":4: not valid TOML"},
      {race + "population = { min = 1, max = 900 }", ":5: trainer ga: population must be"},
      {race + "init_range = {}\nmutation = ['none', 'gaussian:sigma=-1']", ":6: mutation gaussian"},
      {on_xor + "population = { min = 2, max = 2001 }\ninit_range = { steps = 2000 }",
       "this grid has 40000000 trials, and the limit is 10000000; try a part of it with sampler"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(study_of(text), has_text("study.toml:") && has_text(message));
}

TEST_CASE("Sobol points fall one into each cell of every axis") {
  const std::vector<Axis> axes{{"a"}, {"b"}, {"c"}, {"d"}};
  for (const std::uint64_t seed : {0, 1}) {
    std::vector<std::set<int>> cells(axes.size() + 1);
    for (std::size_t index = 0; index < 64; ++index) {
      const Point point = sobol_point(axes, seed, index);
      for (std::size_t i = 0; i < axes.size(); ++i)
        cells[i].insert(static_cast<int>(point[i] * 64));
      cells.back().insert(static_cast<int>(point[0] * 8) * 8 + static_cast<int>(point[1] * 8));
    }
    for (const std::set<int>& filled : cells) CHECK(filled.size() == 64);
  }
  CHECK(sobol_point(axes, 0, 0) != sobol_point(axes, 1, 0));
}

TEST_CASE("samplers follow scales, types and conditions, and more samples keep the first") {
  const std::string name = GENERATE("random", "sobol");
  const auto draw = [&](int samples) {
    return varied("sampler = { name = '" + name + "', samples = " + std::to_string(samples) +
                  " }\n" + on_xor + R"(
population = { min = 4, max = 7 }
crossover = ["none", { name = "weighted", domination = { min = 0.5, max = 0.9 } }]
mutation = { name = "gaussian", sigma = { min = 1e-4, max = 1, log = true } }
)");
  };
  const std::vector<Json> samples = draw(400);
  REQUIRE(samples.size() == 400);
  std::map<int, int> populations;
  int small = 0;
  for (const Json& sample : samples) {
    REQUIRE(sample["population"].is_number_integer());
    REQUIRE(sample.contains("crossover.domination") == (sample["crossover"] == "weighted"));
    REQUIRE((sample["mutation.sigma"] >= 1e-4 && sample["mutation.sigma"] <= 1));
    ++populations[sample["population"]];
    small += sample["mutation.sigma"] < 1e-2 ? 1 : 0;
  }
  CHECK(small == Approx(200).margin(35));
  CHECK(populations.size() == 4);
  for (const auto& [population, count] : populations) CHECK(count == Approx(100).margin(30));
  CHECK(draw(20) == std::vector(samples.begin(), samples.begin() + 20));
}

TEST_CASE("a sampler replaces draws whose settings cannot go together") {
  const auto samples = varied("sampler = { name = 'sobol', samples = 20 }\n" + on_xor + R"(
population = { min = 4, max = 20 }
elitism = { name = "best", count = { min = 1, max = 15 } }
)");
  CHECK(samples.size() == 20);
  for (const Json& sample : samples) CHECK(sample["elitism.count"] < sample["population"]);
}

TEST_CASE("the methods of a split get the same number of samples, and the same shared values") {
  const Study study = study_of("sampler = { name = 'sobol', samples = 8 }\n" + on_xor + R"(
crossover = ["none", { name = "weighted", domination = { min = 0.5, max = 0.9 } }]
mutation = { name = "gaussian", sigma = { min = 0.01, max = 1 } }
split_by = "crossover"
)");
  REQUIRE(study.series.size() == 16);
  for (std::size_t i = 0; i < 8; ++i) {
    const Series& none = study.series[i];
    const Series& weighted = study.series[8 + i];
    CHECK(none.method == "ga crossover=none");
    CHECK(weighted.method == "ga crossover=weighted");
    CHECK(none.names()["varied"]["mutation.sigma"] == weighted.names()["varied"]["mutation.sigma"]);
  }
}

TEST_CASE("a shard is written I/N") {
  CHECK(parse_shard("3/5").index == 3);
  CHECK(parse_shard("3/5").count == 5);
  for (const char* text : {"", "5/5", "1", "1/", "/2", "0/0", "-1/2", "1/2x", "1-2"})
    CHECK_THROWS_AS(parse_shard(text), InputError);
}

// Which trials a sweep reuses after code or data has changed, seen from the command line.

#include <fmt/format.h>

#include "brood/core/json.hpp"
#include "brood/plugins/loader.hpp"
#include "brood/run/run.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

constexpr const char* fixture = BROOD_SOURCE_DIR "/tests/fixtures/sweep-1-plugin";

/// The plugin of the fixture, byte for byte.
constexpr const char* line_plugin = R"(#include <brood/plugin.hpp>
#include "slope.hpp"
struct Line {
  brood::Dataset dataset(std::uint64_t) const { return {.train = {{0, 1}, {0, slope}}}; }
};
BROOD_PLUGIN(registry) { registry.add<Line>("line", "two points"); }
)";

const std::string compile =
    R"sh(prefix=$(dirname "$(command -v brood)")/..; c++ -std=c++20 -fPIC -I "$prefix/include" )sh";

std::string output_of(const Sandbox& sandbox, const std::string& script) {
  const Completed done = sandbox.shell(script);
  INFO(script << '\n' << done.err);
  REQUIRE(done.status == 0);
  return done.out;
}

int reused(const Sandbox& sandbox, const std::string& before = "") {
  const std::string sweep = before + " brood sweep study.toml --out results --json";
  return parse_json(output_of(sandbox, sweep), "counts").at("reused");
}

TEST_CASE("release 0.1.1's trials on a plugin and on a table are reused until those change") {
  const Sandbox sandbox;
  sandbox.shell(fmt::format("cp -r '{}'/* .", fixture));
  sandbox.write("line.cpp", line_plugin);
  sandbox.write("slope.hpp", "constexpr float slope = 2;\n");
  CHECK(reused(sandbox) == 4);
  CHECK(reused(sandbox, "echo 1,1.5 >>rows.csv;") == 2);
  CHECK(reused(sandbox, "sed -i s/2/3/ slope.hpp;") == 2);
}

TEST_CASE("headers count when the environment finds them, and when they appear later") {
  const Sandbox sandbox;
  sandbox.write("study.toml",
                "plugins=['line.cpp']\nseeds=1\nbudget={generations=1}\nproblem=[{name='line'}]");
  sandbox.write("line.cpp", line_plugin);
  sandbox.write("module/slope.hpp",
                "#if __has_include(\"own.hpp\")\n#include \"own.hpp\"\n#endif\nfloat slope = 2;\n");
  const std::string module = "CPLUS_INCLUDE_PATH=$CPLUS_INCLUDE_PATH:module";
  CHECK(reused(sandbox, module) == 0);
  CHECK(reused(sandbox, module) == 1);
  CHECK(reused(sandbox, "echo '#define MORE' >module/own.hpp; " + module) == 0);
}

TEST_CASE("piped data counts by its bytes, and gives what the file gives") {
  const Sandbox sandbox;
  sandbox.shell(fmt::format("cp '{}/rows.csv' .; mkfifo pipe", fixture));
  sandbox.write("study.toml", "seeds=2\nbudget={generations=1}\nproblem=[{data='/dev/stdin'}]");
  CHECK(reused(sandbox, "cat rows.csv |") == 0);
  CHECK(reused(sandbox, "gzip <rows.csv | gunzip |") == 2);
  CHECK(reused(sandbox, "<rows.csv") == 2);
  CHECK(reused(sandbox, "head -n 25 rows.csv |") == 0);

  const std::string train = "brood train --generations 2 --json --data ";
  const Json piped = parse_json(output_of(sandbox, "cp rows.csv pipe & " + train + "pipe"), "");
  CHECK(piped["config"]["problem"]["data"] == "pipe");
  CHECK(piped["fingerprint"] ==
        parse_json(output_of(sandbox, train + "rows.csv"), "")["fingerprint"]);
  CHECK_THAT(sandbox.shell("cp rows.csv pipe & " + train + "pipe --target z").err,
             has_text("brood: pipe"));
}

TEST_CASE("a plugin's library counts with the libraries that it needs") {
  const Sandbox sandbox;
  sandbox.write("line.cpp", line_plugin);
  sandbox.write("slope.hpp", "extern const float slope;\n");
  sandbox.write("slope.cpp", "extern const float slope = SLOPE;\n");
  sandbox.write("study.toml",
                "plugins=['line.so']\nseeds=1\nbudget={generations=1}\nproblem=[{name='line'}]");
  const std::string dependency = "c++ -shared -fPIC slope.cpp -o libslope.so -DSLOPE=";
  output_of(sandbox, dependency + "2; " + compile +
                         "-shared line.cpp -o line.so -L. -lslope -Wl,-rpath,'$ORIGIN'");
  CHECK(reused(sandbox) == 0);
  CHECK(reused(sandbox) == 1);
  CHECK(reused(sandbox, dependency + "3;") == 0);
  CHECK(sandbox.shell("ls .brood-*").status != 0);
}

TEST_CASE("a loaded library goes on working when its file is written over") {
  const Sandbox sandbox;
  sandbox.write("line.cpp", line_plugin);
  sandbox.write("slope.hpp", "constexpr float slope = 2;\n");
  output_of(sandbox, compile + "-shared line.cpp -o line.so");
  Registry registry = builtin_registry();
  load_plugin(registry, sandbox / "line.so");
  const auto record = [](const Registry& from) {
    return run(Planner(from).plan({{"problem", "line"}, {"budget", {{"generations", 2}}}}), 1)
        .record;
  };
  const Json before = record(registry);
  sandbox.shell("echo >line.so");
  CHECK(record(registry)["fingerprint"] == before["fingerprint"]);

  Registry of_worker = builtin_registry();
  const Origin& origin = registry.find(Kind::problem, "line").origin;
  load_plugin(of_worker, origin, loaded_library(origin));
  CHECK(record(of_worker)["config"] == before["config"]);
}

// A program that is not built with the sanitizers cannot use a library that is.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE(
    "a component compiled into a program counts by that program; the public headers suffice") {
  const Sandbox sandbox;
  sandbox.write("study.toml",
                "seeds=1\nbudget={generations=1}\nproblem=[{name='xor'}]\n"
                "trainer=[{mutation=['mine', 'gaussian']}]");
  sandbox.write("main.cpp", R"(#include <cstdio>
#include "all.hpp"
extern float sigma;
struct Mine { void mutate(brood::Genes child, brood::Random& r) const { r.add_normal(child, sigma); } };
int main() {
  brood::Registry registry = brood::builtin_registry();
  registry.add<Mine>("mine", "");
  std::printf("%zu", brood::run_sweep("study.toml", {.out = "results"}, registry).reused);
})");
  output_of(sandbox,
            R"sh((cd "$(dirname "$(command -v brood)")/../include"; find brood -name '*.hpp') |
                          sed 's/.*/#include <&>/' >all.hpp; )sh" +
                compile + "-c main.cpp");
  CHECK_THAT(sandbox.read("all.hpp"), has_text("run/run.hpp") && !has_text("-inl.hpp"));
  const auto reused_with = [&](const std::string& sigma) {
    sandbox.write("sigma.cpp", "float sigma = " + sigma + ";");
    return output_of(
        sandbox,
        compile +
            R"(main.o sigma.cpp -L "$prefix/lib" -Wl,-rpath,"$prefix/lib" -lbrood && ./a.out)");
  };
  CHECK(reused_with("0.1") == "0");
  CHECK(reused_with("0.1") == "2");
  CHECK(reused_with("0.2") == "1");
}
#endif

}  // namespace
}  // namespace brood::testing

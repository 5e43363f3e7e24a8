#include <fmt/format.h>

#include "brood/core/json.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

/// Makes brood compile through a script that counts the libraries that it builds. `extra` is shell
/// code for that script to run first.
class CountingCompiler {
 public:
  explicit CountingCompiler(const Sandbox& sandbox, const std::string& extra = "")
      : sandbox_(sandbox) {
    const auto script = sandbox.write(
        "cxx", fmt::format("#!/bin/sh\ncase \"$*\" in *-shared*) echo >>'{}'; {} ;; esac\n"
                           "exec c++ \"$@\" -O0\n",
                           sandbox.write("builds", "").string(), extra));
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  }

  Completed shell(const std::string& script) const {
    return sandbox_.shell("export BROOD_CXX=\"$PWD/cxx\"; " + script);
  }
  std::size_t builds() const { return sandbox_.read("builds").size(); }

 private:
  const Sandbox& sandbox_;
};

std::string mutation_source(const std::string& name, const std::string& body = "",
                            const std::string& preamble = "") {
  return fmt::format(R"({}
#include <brood/plugin.hpp>
struct Mine {{
  float size = 0.5F;
  void declare(brood::Parameters& all) {{ all.add("size", size, {{0, 1}}, "how much"); }}
  void mutate(brood::Genes child, brood::Random& random) const {{ {} }}
}};
BROOD_PLUGIN(registry) {{ registry.add<Mine>("{}", "mine"); }}
)",
                     preamble, body, name);
}

/// Compiles by hand, against the headers beside the program.
std::string by_hand(const std::string& flags) {
  return "c++ -std=c++20 -shared -fPIC -I \"$(dirname \"$(command -v brood)\")/../include\" " +
         flags;
}

/// A stamp and an entry point, without the headers that take time to compile.
constexpr const char* hollow_plugin = R"(#include <brood/sdk/entry_point.hpp>
namespace brood { class Registry; }
BROOD_PLUGIN() {}
)";

Json config_of(const Completed& trained) {
  INFO(trained.err);
  REQUIRE(trained.status == 0);
  return parse_json(trained.out, "record").at("config");
}

TEST_CASE("a source is compiled once for each content, its local includes counted") {
  const Sandbox sandbox;
  const CountingCompiler compiler(sandbox);
  sandbox.write("a b$#/mine.cpp", mutation_source("mine", "random.add_normal(child, step);",
                                                  "#define OUTER \"in ner/outer.hpp\"\n"
                                                  "#include OUTER"));
  sandbox.write("a b$#/in ner/outer.hpp", "#include \"../step.hpp\"\n");
  sandbox.write("a b$#/step.hpp", "constexpr float step = 0.01;\n");
  const auto fingerprint = [&](const std::string& folder) {
    const Completed trained = compiler.shell(fmt::format(
        "brood train --problem sine --generations 9 --json --mutation mine --plugin '{}/mine.cpp'",
        folder));
    INFO(trained.err);
    REQUIRE(trained.status == 0);
    return parse_json(trained.out, "record").at("fingerprint");
  };

  REQUIRE(compiler
              .shell("for i in 1 2 3 4 5 6; do brood list mutation mine --plugin 'a b$#/mine.cpp' &"
                     " done | grep -c size=0.5")
              .out == "6\n");
  CHECK(compiler.builds() == 1);
  const Json first = fingerprint("a b$#");

  sandbox.shell("cp -r 'a b$#' copy");
  CHECK(fingerprint("copy") == first);
  CHECK(compiler.builds() == 1);

  sandbox.write("copy/step.hpp", "constexpr float step = 0.02;\n");
  CHECK(fingerprint("copy") != first);
  CHECK(fingerprint("a b$#") == first);
  CHECK(compiler.builds() == 2);

  sandbox.shell("truncate -s 5000 .cache/brood/*/*.so");
  CHECK(fingerprint("a b$#") == first);
  CHECK(compiler.builds() == 3);
}

TEST_CASE("editing a plugin reruns only its own trials, and reading results loads no code") {
  const Sandbox sandbox;
  const CountingCompiler compiler(sandbox);
  sandbox.write("mine.cpp",
                mutation_source("mine", R"(if (size == 1) throw std::range_error("x");)",
                                "#include \"notes.hpp\""));
  sandbox.write("notes.hpp", "");
  sandbox.write("study.toml", R"(plugins = ["mine.cpp"]
seeds = 1
budget = { generations = 2 }
[[problem]]
name = "xor"
[[trainer]]
name = "ga"
mutation = ["gaussian", { name = "mine", size = [0.5, 1] }]
)");
  const auto sweep = [&] {
    const std::string out = compiler.shell("brood sweep study.toml --out results --json").out;
    return parse_json(out, "counts");
  };
  CHECK(sweep().at("failed") == 1);
  sandbox.write("notes.hpp", "// edited\n");
  CHECK(sweep().at("reused") == 1);

  const Completed read = compiler.shell("rm -r .cache && brood results results && ! ls .cache");
  CHECK(read.status == 0);
  CHECK_THAT(read.out, has_text("mine:size=0.5"));
  CHECK(compiler.builds() == 2);
}

TEST_CASE("a source that is saved while it compiles is not cached as its old content") {
  const Sandbox sandbox;
  const CountingCompiler compiler(sandbox, "echo '// edited' >>mine.cpp");
  sandbox.write("mine.cpp", hollow_plugin);
  CHECK_THAT(compiler.shell("brood list --plugin mine.cpp").err, has_text("changed while"));
  CHECK(sandbox.shell("ls .cache/brood/*/*.so").status != 0);
}

TEST_CASE("a plugin copy of a built-in gives the same fingerprint") {
  const Sandbox sandbox;
  const std::string folder = BROOD_SOURCE_DIR "/framework/brood/operators/crossover/";
  REQUIRE(
      sandbox.shell(fmt::format(R"(sed 's/"sbx"/"copy"/' '{}sbx.cpp' >copy.cpp)", folder)).status ==
      0);
  const auto fingerprint = [&](const std::string& name) {
    const Completed trained = sandbox.brood(
        "train --problem sine --generations 40 --json --plugin copy.cpp --crossover " + name);
    INFO(trained.err);
    REQUIRE(trained.status == 0);
    return parse_json(trained.out, "record").at("fingerprint");
  };
  CHECK(fingerprint("copy") == fingerprint("sbx"));
  CHECK(fingerprint("copy") != fingerprint("uniform"));
}

TEST_CASE("a shared library is a plugin like any other") {
  const Sandbox sandbox;
  sandbox.write("mine.cpp", "\xEF\xBB\xBF" + mutation_source("mine",
                                                             "if (size == 1) throw "
                                                             "std::runtime_error(\"too big\");"));
  REQUIRE(sandbox.shell(by_hand("mine.cpp -o mine.so")).status == 0);
  const std::string train = "train --problem xor --generations 2 --json --plugin mine.so ";

  const Json config = config_of(sandbox.brood(train + "--plugin ./mine.so --mutation mine"));
  CHECK(config.at("trainer").at("mutation") == Json{{"name", "mine"}, {"size", 0.5}});
  CHECK_THAT(config.at("plugins").dump(), has_text("mine.so"));

  const Completed out_of_range = sandbox.brood(train + "--mutation mine:size=2");
  CHECK(out_of_range.status == 2);
  CHECK_THAT(out_of_range.err, has_text("from 0 to 1"));

  const Completed thrown = sandbox.brood(train + "--mutation mine:size=1");
  CHECK(thrown.status == 1);
  CHECK_THAT(thrown.out + thrown.err, has_text("mutation mine") && has_text("too big"));

  const Completed twice =
      sandbox.shell("cp mine.so other.so; echo >>other.so; brood " + train + "--plugin other.so");
  CHECK(twice.status == 2);
  CHECK_THAT(twice.err, has_text("other.so: there is already a mutation called \"mine\""));
}

TEST_CASE("what is not a usable plugin is refused with its name and the way out") {
  const Sandbox sandbox;
  sandbox.write("hollow.cpp", hollow_plugin);
  sandbox.write("typo.cpp", "int one() {\n  return onne;\n}\n");
  sandbox.write("lost.cpp", "#include \"gone.hpp\"\n");
  sandbox.write("plain.cpp", "int one() { return 1; }\n");
  sandbox.write("upper.CC", "int one() { return 1; }\n");
  sandbox.write("wide.cpp", std::string("\xFF\xFEi\0n\0t\0", 8));
  sandbox.write("text.so", "hello\n");
  sandbox.write("empty.so", "");
  sandbox.write("folder.cpp/file", "");
  sandbox.shell("mkfifo pipe.so; " + by_hand("hollow.cpp -o hollow.so; ") +
                by_hand("hollow.cpp -D_GLIBCXX_DEBUG -o debug.so; ") +
                by_hand("hollow.cpp -ffast-math -o fast.so; ") +
                "head -c 5000 hollow.so >cut.so; "
                "LC_ALL=C sed 's/, headers ./, headers X/' hollow.so >old.so");

  const std::vector<std::pair<std::string, std::string>> cases{
      {"absent.cpp", "No such file"},
      {"folder.cpp", "Is a directory"},
      {"pipe.so", "not a regular file"},
      {"typo.cpp", "typo.cpp:2:"},
      {"lost.cpp", "gone.hpp"},
      {"plain.cpp", "needs BROOD_PLUGIN"},
      {"upper.CC", "needs BROOD_PLUGIN"},
      {"wide.cpp", "UTF-16"},
      {"text.so", "shared library"},
      {"empty.so", "shared library"},
      {"cut.so", "whole shared library"},
      {"hollow.so", "adds nothing"},
      {"old.so", "built against other headers"},
      {"debug.so", "_GLIBCXX_DEBUG"},
      {"fast.so", "-ffast-math"}};
  for (const auto& [file, cause] : cases) {
    const Completed listed = sandbox.brood("list --plugin " + file);
    CHECK(listed.status == 2);
    CHECK_THAT(listed.err, has_text(file + ": ") && has_text(cause));
  }
  CHECK_THAT(sandbox.shell("BROOD_CXX=./absent brood list --plugin plain.cpp").err,
             has_text("BROOD_CXX"));
  CHECK_THAT(sandbox.shell("XDG_CACHE_HOME=text.so brood list --plugin plain.cpp").err,
             has_text("XDG_CACHE_HOME"));
}

}  // namespace
}  // namespace brood::testing

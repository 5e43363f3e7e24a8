#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood {
namespace {

const char* const study = R"(# Written by Ada.
seeds = 6
budget = { evaluations = 600 }
[[problem]]
name = "xor"
[[trainer]]
name = "ga"
population = 16
[[trainer]]
name = "adam"
)";

}  // namespace

TEST_CASE("A sweep becomes a whole report folder that names nobody") {
  const testing::Sandbox sandbox;
  std::string rows = "x,y\n";
  for (int i = 0; i < 50; ++i)
    rows += std::to_string(i * 7 % 23) + "," + std::to_string(i * 7 % 23 + i * 0.01) + "\n";
  const std::string data = sandbox.write("private/line.csv", rows);
  sandbox.write("study.toml", study + ("[[problem]]\ndata = '" + data + "'\n"));
  sandbox.write("report/figures/mine.svg", "mine");
  const auto result =
      sandbox.shell("brood sweep \"$PWD/study.toml\" --out r >/dev/null && brood report r");
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK_THAT(result.out, has_text("On xor, ") && has_text("report/index.html"));
  CHECK_THAT(sandbox.read("report/comparisons.csv"),
             has_text("problem,a,b,metric,test,p_value,p_adjusted,a12") &&
                 has_text(",test.r2,corrected-t"));
  CHECK_THAT(sandbox.read("report/report.md"),
             has_text("brood sweep study.toml --out results") && has_text("| population | 16 |") &&
                 has_text("1 to 6") && has_text("data = 'line.csv'"));
  CHECK(sandbox.shell("grep -rlIE 'private|brood-test-|Ada\\.' report").out.empty());
  CHECK(sandbox.read("report/figures/mine.svg") == "mine");
}

TEST_CASE("No folder of a data file reaches a report, and files of one name stay apart") {
  const testing::Sandbox sandbox;
  std::string rows = "x,y\n";
  for (int i = 0; i < 50; ++i) rows += fmt::format("{},{}\n", i * 7 % 23, i * 7 % 23 + i * 0.01);
  const std::string absolute = sandbox.write("Ada Byron/one/line.csv", rows);
  sandbox.write("Ada Byron/two/line.csv", rows + "1,1\n");
  sandbox.write("Ada Byron/plain", rows + "2,2\n");
  sandbox.write("study.toml", "seeds = 2\nbudget = { evaluations = 100 }\n[[problem]]\ndata = ['" +
                                  absolute + "', 'Ada Byron/two/line.csv', './Ada Byron/plain']\n");
  REQUIRE(sandbox.shell("brood sweep study.toml --out r && brood report r").status == 0);
  CHECK(sandbox.shell("grep -rlaiE 'byron|brood-test-|two/' report; find report -iname '*byron*'")
            .out.empty());
  CHECK(sandbox.shell("ls report/tables/ranking-* | wc -l").out == "3\n");
}

TEST_CASE("A report replaces an earlier one, and nothing of the user's") {
  const testing::Sandbox sandbox;
  sandbox.write("two.toml", study);
  sandbox.write("one.toml",
                "seeds = 2\nbudget = { evaluations = 100 }\n[[problem]]\nname = 'sine'");
  REQUIRE(sandbox
              .shell(R"(set -e
    for s in one two; do brood sweep $s.toml --out $s; done
    brood report two
    cp report/tables/comparisons-xor.tex report/tables/mine.tex
    echo '% mine' >>report/tables/ranking-xor.tex
    brood report one && brood report one --out fresh)")
              .status == 0);
  CHECK(sandbox.shell("diff -rq -x '*.pdf' report fresh").out ==
        "Only in report: edited\nOnly in report/tables: mine.tex\n");
  CHECK(sandbox.shell("ls report/figures | grep -c xor").out == "0\n");
  CHECK_THAT(sandbox.read("report/edited/ranking-xor.tex"), has_text("% mine"));

  for (const std::string name :
       {"summary.csv", "index.html", "report.md", "figures/scores-sine.svg"}) {
    sandbox.write("own/" + name, "mine");
    const auto refused = sandbox.brood("report one --out own");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, has_text(name));
    CHECK(sandbox.shell("cat $(find own -type f); rm -r own").out == "mine");
  }
}

TEST_CASE("Half a sweep is reported as unfinished, and its shards together as whole") {
  const testing::Sandbox sandbox;
  sandbox.write("study.toml", study);
  sandbox.shell("for i in 0 1; do brood sweep study.toml --out r$i --shard $i/2; done");
  CHECK_THAT(sandbox.brood("report r0").err, has_text("Unfinished sweep"));
  CHECK_THAT(sandbox.read("report/index.html"), has_text("of the 12 trials"));

  // With nothing on the PATH there is no gnuplot.
  const auto whole =
      sandbox.shell("PATH=/nowhere \"$(command -v brood)\" report r0 r1 --out whole");
  CHECK(whole.status == 0);
  CHECK_THAT(sandbox.read("whole/index.html"),
             has_text("cannot run gnuplot") && !has_text("<img") && !has_text("Unfinished"));
  CHECK_THAT(sandbox.read("whole/tables/ranking-xor.tex"), has_text("\\toprule"));
}

TEST_CASE("A renamed copy on other seeds is compared with its original, unpaired") {
  const testing::Sandbox sandbox;
  sandbox.write("a.toml", study);
  const auto result = sandbox.shell(
      "sed 's/^seeds.*/seeds = [7, 8, 9]/' a.toml >b.toml && echo 'label = \"copy\"' >>b.toml && "
      "brood sweep a.toml --out a && brood sweep b.toml --out b && brood report a b && "
      "grep adam report/comparisons.csv | grep copy");
  CHECK_THAT(result.out, has_text(",mann-whitney,"));
  CHECK_THAT(sandbox.read("report/summary.csv"), has_text(",ga,ga,main,") && has_text(",9,0,"));
}

TEST_CASE("Input that is not results is refused by name, and nothing is written") {
  const testing::Sandbox sandbox;
  sandbox.write("empty/notes.txt", "");
  sandbox.write("other.json", R"({"seed": 1})");
  sandbox.write("cut.json", R"({"benchmarks": [{"name")");
  sandbox.write("timeless.json", R"({"benchmarks": [{"name": "a"}, 3]})");
  sandbox.write("study.toml", study);
  sandbox.shell(
      "brood sweep study.toml --out damaged && sed -i '2s/^/x/' $(find damaged -name '*.jsonl')");
  for (const std::string input :
       {"absent", "empty", "other.json", "cut.json", "timeless.json", "damaged", "study.toml"}) {
    const auto result = sandbox.brood("report " + input);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, has_text("brood: " + input));
  }
  CHECK_FALSE(std::filesystem::exists(sandbox / "report"));
}

TEST_CASE("Google Benchmark's JSON becomes a table of medians") {
  const testing::Sandbox sandbox;
  sandbox.write("bench.json",
                R"({"context": {"host_name": "ada-laptop", "num_cpus": 2}, "benchmarks": [
    {"name": "forward/16", "real_time": 1, "cpu_time": 1, "time_unit": "us", "items_per_second": 4e6},
    {"name": "forward/16", "real_time": 9, "cpu_time": 8, "time_unit": "us", "items_per_second": 1e6},
    {"name": "forward/16", "real_time": 3, "cpu_time": 2, "time_unit": "us", "items_per_second": 2e6},
    {"name": "forward/16_mean", "run_name": "forward/16", "run_type": "aggregate",
     "aggregate_name": "mean", "real_time": 4.3, "rate": NaN, "time_unit": "us"},
    {"name": "load_median", "run_name": "load", "run_type": "aggregate", "repetitions": 5,
     "aggregate_name": "median", "real_time": 20, "cpu_time": 10, "time_unit": "ms"},
    {"name": "wide", "error_message": "no AVX-512", "real_time": 0, "time_unit": "ns"}]})");
  REQUIRE(sandbox.brood("report bench.json").status == 0);
  CHECK_THAT(sandbox.read("report/report.md"),
             has_text("| forward/16 | 3.00 µs | 2.00 µs | 3 | 2.00M items per second |") &&
                 has_text("| load | 20.0 ms | 10.0 ms | 5 |") && has_text("no AVX-512") &&
                 !has_text("ada-laptop"));
  CHECK_THAT(sandbox.read("report/speed.csv"), has_text("bench.json,load,seconds,0.02\n"));
}

}  // namespace brood

#include <algorithm>
#include <map>

#include "brood/report/anonymous.hpp"
#include "brood/report/figures/axis.hpp"
#include "brood/report/report.hpp"
#include "brood/report/wording.hpp"
#include "brood/system/files.hpp"
#include "report/records.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::report {
namespace {

namespace fs = std::filesystem;
using testing::Sandbox;

/// Labels that mean something in one format or another, on two problems with settings to plot.
std::vector<Json> awkward_records() {
  std::vector<testing::Runs> all;
  for (const char* problem : {"wine_$1 & <i>", "Ωμέγα"})
    for (const char* label : {"</script><b>&#x;", "=1+1, \"50%\" a_b", "`touch ran` it's @x\\",
                              "'tuned' GA", "[*] 変異|σ ðą~^{\n#"})
      for (const int size : {1, 2})
        for (const char* kind : {"x", "$'<&"})
          all.push_back({.label = label + std::to_string(size) + kind,
                         .accuracy = 0.5 + 0.1 * size,
                         .seeds = 3,
                         .method = label,
                         .problem = problem,
                         .varied = {{"size_%", size}, {"kind", kind}}});
  return testing::records_of(all);
}

/// One report of them, which several tests read.
const Sandbox& awkward_report() {
  static const Sandbox sandbox;
  static const Written written =
      write_report(testing::study_of(awkward_records()), {}, sandbox / "out");
  return sandbox;
}

bool skipped_without(const std::string& program) {
  if (Sandbox().shell("command -v " + program).status == 0) return false;
  WARN("Skipped: " << program << " is not installed.");
  return true;
}

std::map<std::string, std::string> files_but_pdf(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    if (entry.is_regular_file() && entry.path().extension() != ".pdf")
      files[fs::relative(entry.path(), folder)] = hash_file(entry.path());
  return files;
}

}  // namespace

TEST_CASE("Labels stay text in the page, in Markdown and in CSV") {
  const Sandbox& sandbox = awkward_report();
  CHECK_THAT(sandbox.read("out/index.html"), has_text("&lt;/script&gt;&lt;b&gt;&amp;#x;1x") &&
                                                 !has_text("<b>&") && !has_text("<i>"));
  CHECK_THAT(sandbox.read("out/report.md"), has_text("\\`touch ran\\` it's @x\\\\") &&
                                                has_text("\\[\\*\\] 変異\\|σ") && !has_text("<b>"));
  CHECK_THAT(sandbox.read("out/summary.csv"), has_text(",\"'=1+1, \"\"50%\"\" a_b1x\","));
}

TEST_CASE("Every kind of figure is drawn with its data, and labels run no command") {
  if (skipped_without("gnuplot")) return;
  const Sandbox& sandbox = awkward_report();
  for (const char* kind : {"scores", "convergence", "time", "diversity", "success", "effects",
                           "importance", "map1", "mean"})
    for (const char* ending : {"svg", "pdf", "csv", "gp"}) {
      CAPTURE(kind, ending);
      CHECK(sandbox.shell(std::string("ls out/figures/") + kind + "-*." + ending).status == 0);
    }
  CHECK_THAT(sandbox.read("out/figures/scores-wine-1-i.svg"), has_text("`touch ran` it's @x\\"));
  CHECK_THAT(sandbox.read("out/figures/scores-wine-1-i.svg"),
             has_text("'tuned' GA") && has_text("\"50%\""));
  CHECK_FALSE(fs::exists(sandbox / "out/figures/ran"));
}

TEST_CASE("Every run has a mark in the figure of scores, a failed one at its edge") {
  if (skipped_without("gnuplot")) return;
  std::vector<Json> records = testing::records_of({{"a"}});
  for (int i = 0; i < 3; ++i) testing::fail(records[i]);
  const Sandbox sandbox;
  write_report(testing::study_of(records), {}, sandbox.path());
  CHECK(sandbox.shell("grep -c \"<use .*#gpPt6.*translate\" figures/scores-wine.svg").out ==
        "17\n");
  CHECK(sandbox.shell("grep -c \"<use .*#gpPt1[^0-9].*translate\" figures/scores-wine.svg").out ==
        "3\n");
}

TEST_CASE("The LaTeX tables compile with booktabs alone, and ordinary ones fit the page") {
  if (skipped_without("pdflatex")) return;
  const auto compile = [](const Sandbox& sandbox) {
    std::string paper = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n";
    for (const auto& entry : fs::directory_iterator(sandbox / "out/tables"))
      paper += "\\input{out/tables/" + entry.path().filename().string() + "}\\clearpage\n";
    sandbox.write("paper.tex", paper + "\\end{document}\n");
    const auto result = sandbox.shell("pdflatex -interaction=nonstopmode -halt-on-error paper.tex");
    INFO(result.out);
    CHECK(result.status == 0);
    return result.out;
  };
  compile(awkward_report());
  const Sandbox ordinary;
  write_report(testing::study_of(testing::records_of(
                   {{"ga crossover=sbx population=256"}, {"adam learning_rate=0.001"}})),
               {}, ordinary / "out");
  CHECK_THAT(compile(ordinary), !has_text("Overfull"));

  std::vector<testing::Runs> wide;
  for (const char* problem : {"wine", "digits", "iris", "breast_cancer", "xor bits=4"})
    for (const auto& [label, accuracy] :
         {std::pair("ga crossover=my_blend", 0.9), {"adam learning_rate=0.001", 0.8}})
      wide.push_back({.label = label, .accuracy = accuracy, .problem = problem});
  write_report(testing::study_of(testing::records_of(wide)), {}, ordinary / "out");
  CHECK_THAT(compile(ordinary), !has_text("Overfull"));
}

TEST_CASE("In Chromium the page logs no error, requests nothing, shows its figures and sorts") {
  if (skipped_without("chromium")) return;
  const Sandbox& sandbox = awkward_report();
  // The page's policy turns any request into a console error, and the probe's own line shows that
  // the console is being heard.
  sandbox.write("probe.html", sandbox.read("out/index.html") + R"(<script>
    addEventListener("load", () => {
      const table = document.querySelector("section[id^=problem] table");
      for (let i = 0; i < 2; ++i) table.querySelector("button").click();
      const ranks = [...table.tBodies[0].rows].map(row => Number(row.cells[0].textContent));
      console.log("broken=" + [...document.images].filter(image => !image.naturalWidth).length,
                  "requests=" + performance.getEntriesByType("resource").length,
                  "sorted=" + ranks.every((rank, i) => i === 0 || rank <= ranks[i - 1]),
                  "fits=" + (document.documentElement.scrollWidth <= innerWidth));
    });</script>)");
  const auto result = sandbox.shell(
      "HOME=$PWD chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --enable-logging=stderr "
      "--window-size=500,800 --dump-dom \"file://$PWD/probe.html\" 2>&1 >/dev/null | grep -a "
      ":CONSOLE");
  CHECK_THAT(result.out, has_text("broken=0 requests=0 sorted=true fits=true"));
  INFO(result.out);
  CHECK(std::ranges::count(result.out, '\n') == 1);
}

TEST_CASE("The same records in another order give the same files") {
  std::vector<Json> records = awkward_records();
  std::ranges::reverse(records);
  const Sandbox again;
  write_report(testing::study_of(records), {}, again.path());
  CHECK(files_but_pdf(again.path()) == files_but_pdf(awkward_report() / "out"));
}

TEST_CASE("Paths lose their folders, and experiment files their comments") {
  CHECK(without_folders("/home/Ada Byron/x.csv: a / b, 1/2") == "x.csv: a / b, 1/2");
  CHECK(without_folders("in \"../../ada/x.csv\" or ~ada/y.z") == "in \"x.csv\" or y.z");
  CHECK(without_folders("a=/ada/x.csv b=ada/y.csv.gz in km/h") == "a=x.csv b=y.csv.gz in km/h");
  CHECK(without_folders("no folder '/home/ada'") == "no folder '(path)'");
  CHECK(anonymous_toml("\xEF\xBB\xBF# By Ada\r\nlabel = 'a # b' # Ada's\r\n  # more\r\n"
                       "data = [\"/home/ada/x.csv\", \"data/y.csv\"]\r\n") ==
        "label = 'a # b'\ndata = [\"x.csv\", \"y.csv\"]");
}

TEST_CASE("Numbers are rounded as people write them") {
  CHECK(rounded(0.95) == "0.950");
  CHECK(rounded(0.99996) == "1.00");
  CHECK(rounded(-123456) == "-123,000");
  CHECK(rounded(1.234e-5) == "1.23e-5");
  CHECK(brief(1e-5) == "1e-5");
  CHECK(brief(100) == "100");
  CHECK(p_value_text(0.04996) == "0.049");
  CHECK(NaturalOrder()("population=64", "population=256"));
  CHECK(NaturalOrder()("rate=0.25", "rate=0.5"));
}

TEST_CASE("An axis has a few distinct ticks inside it, whatever its values") {
  for (const double low : {-1e30, -5.0, 0.0, 1e-30, 0.9999, 1.0, 123456.0})
    for (const double span : {0.0, 1e-12, 1e-4, 0.7, 9.0, 40.0, 1e7, 1e35})
      for (const auto scale : {Axis::Scale::linear, Axis::Scale::log}) {
        const Axis axis = Axis::covering({low, low + span, worst_cost}, scale, "");
        CAPTURE(low, span, axis.log);
        std::set<std::string> texts;
        for (const Axis::Tick& tick : axis.ticks) {
          CHECK(axis.clamp(tick.value) == Approx(tick.value));
          CHECK(texts.insert(tick.text).second);
        }
        CHECK(texts.size() >= 2);
        CHECK(texts.size() <= 8);
      }
}

}  // namespace brood::report

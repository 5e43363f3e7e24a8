#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "brood/core/json.hpp"
#include "brood/core/random.hpp"
#include "data/tables.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

const std::string arff_header =
    "% sizes, and kinds, of boxes\n@RELATION boxes\n\n@attribute 'outer width' REAL\n"
    "@attribute lid { no, 'yes, hinged', NA }\n@attribute kind {flat,deep}\n@data\n";

}  // namespace

TEST_CASE("ARFF is read with its quotes, comments and declared values") {
  CHECK(picture(read_text(arff_header + "1.500,no,flat % first\n?, 'yes, hinged' ,deep\n"
                                        "% between\n2\tNA\t\"deep\"\n3,?,flat,\n")) ==
        "outer width|lid|kind/1.5|no|flat/|yes, hinged|deep/2|NA|deep/3||flat");
  CHECK(picture(read_text("@relation r\n@attribute a string\n@attribute d date \"MM/dd/yyyy\"\n"
                          "@data\n'it\\'s 5%',01/02/1970\n'?',01/03/1970")) == "a|d/it's 5%|1/?|2");
}

TEST_CASE("a sparse ARFF row leaves out zeros and first values, not missing ones") {
  CHECK(picture(read_text(arff_header + "{0 2.5, 2 deep}\n{}\n{0 ?,1 NA}\n")) ==
        "outer width|lid|kind/2.5|no|deep/0|no|flat/|NA|flat");
}

TEST_CASE("LIBSVM is read with absent features as zeros") {
  CHECK(picture(read_text("# made here\n+1 1:0.5 3:2.500 # first\n-1\n1 2:-1e1\n")) ==
        "label|x1|x2|x3/1|0.5|0|2.5/-1|0|0|0/1|0|-10|0");
  CHECK(picture(read_text("1 0:4 1:5\n2 1:6\n")) == "label|x0|x1/1|4|5/2|0|6");
  CHECK(picture(read_text("1 1:25 2:30\n0 1:10 2:45\n")) == "label|x1|x2/1|25|30/0|10|45");
}

TEST_CASE("FANN is read with its outputs as the targets") {
  CHECK(picture(read_text("2 2 1\n0 1 \n1 \n\n1.250 1\n0")) == "/0|1|1/1.25|1|0");
  const Examples two = load("3 1 2\n1\n2 3\n2\n4 1\n4\n8 0\n");
  CHECK(two.dataset(1).outputs == 2);
  CHECK(summary(two)["inputs"] == Json{"x1"});
}

TEST_CASE("a table that only resembles another format is not taken for it") {
  CHECK(picture(read_text("4 2 1\n5 6 7\n8 9 1\n")) == "/4|2|1/5|6|7/8|9|1");
  CHECK(picture(read_text("n at\n3 10:30\n4 11:15\n")) == "n|at/3|10.5/4|11.25");
  CHECK(picture(read_text("5,1970-01-02 12:00\n6,1970-01-03 18:00\n")) == "/5|1.5/6|2.75");
  check_refusal("3 10:30\n4 11:15\n", "--format libsvm or --format delimited");
  check_refusal("2 2 1\n5 6 7\n8 9 1\n", "--format fann or --format delimited");
  CHECK(picture(read_text("3 10:30\n", {.format = "delimited"})) == "/3|10.5");
  CHECK(picture(read_text("2 2 1\n5 6 7\n8 9 1\n", {.format = "fann"})) == "/5|6|7/8|9|1");
}

TEST_CASE("a fault in ARFF, LIBSVM or FANN is refused with its line") {
  check_refusal(arff_header + "1,maybe,flat\n", "t.csv:8: \"maybe\" is not among the values");
  check_refusal(arff_header + "1,no\n", "t.csv:8: this row has 2 values");
  check_refusal(arff_header + "1,no,flat,4\n", "t.csv:8: this row has more than the 3");
  check_refusal(arff_header + "1,no,flat,{5}\n", "t.csv:8: this row has a weight");
  check_refusal(arff_header + "{2 deep,0 1}\n", "t.csv:8: the indices");
  check_refusal(arff_header + "1,'no,flat\n", "t.csv:8: an unclosed quote");
  check_refusal(arff_header, "it has no rows");
  check_refusal("@attribute bag relational\n", "t.csv:1: the type \"relational\"");
  check_refusal("1 1:2.5\n0 1:3 1:4\n", "t.csv:2: the index 1 comes twice");
  check_refusal("1 1:2.5\n0 1:3\n1 2\n", "t.csv:3: \"2\" is not index:value");
  check_refusal("1,2 1:2.5\n", "one label");
  check_refusal("1 qid:4 1:2.5\n", "rankings");
  check_refusal("3 2 1\n0 1\n1\n1 1\n0\n", "ends after 2 of the 3");
  check_refusal("1 2 1\n0 1\n1\n1 1\n0\n", "t.csv:4: the first line counts 1 examples");
  check_refusal("2 2 1\n0\n1 1\n1 1\n0\n", "t.csv:3: the example that starts on line 2");
}

TEST_CASE("sizes past the limits are refused before anything that large is made") {
  check_refusal("1 2000000000:1\n", "100,000 columns");
  check_refusal("1 99999999999999999999999:1\n", "100,000 columns");
  check_refusal("5 2000000000 1\n1\n1\n", "100,000 columns");
  check_refusal("99999999999 2 1\n1 1\n1\n", "2 billion cells");
  CHECK_THROWS_WITH(read_text(repeated("1 99999:1\n", 30'000)), has_text("of 100000 columns"));
  check_refusal(repeated("1\t", 200'000), "100,000 columns");
  check_refusal("a,b\n1," + std::string(most_record_bytes, 'x') + "\n2,y\n",
                "t.csv:2: a row longer");
  const Sandbox box;
  box.write("t.csv", "a,b\n" + repeated("1," + std::string(1 << 16, 'x') + '\n', 600));
  REQUIRE(box.shell("gzip t.csv").status == 0);
  CHECK_THROWS_WITH(read_text(box.read("t.csv.gz")), has_text("200 times its size"));
}

TEST_CASE("one table gives one dataset in every format") {
  Random random(5, Purpose::data);
  std::string csv;
  std::string arff =
      "@relation r\n@attribute a real\n@attribute b real\n@attribute y {10,9}\n@data\n";
  std::string sparse = arff;
  std::string libsvm;
  std::string fann = "50 2 1\n";
  for (int i = 0; i < 50; ++i) {
    const std::string a = fmt::format("{:.3f}", random.normal());
    const std::size_t b = random.below(3);
    const std::size_t y = 9 + random.below(2);
    csv += fmt::format("{},{},{}\n", a, b, y);
    sparse += fmt::format("{{0 {}{}{}}}\n", a, b == 0 ? "" : fmt::format(",1 {}", b),
                          y == 9 ? ",2 9" : "");
    libsvm += fmt::format("{} 1:{}{}\n", y, a, b == 0 ? "" : fmt::format(" 2:{}", b));
    fann += fmt::format("{} {}\n{}\n", a, b, y);
  }
  const Dataset expected = load(csv).dataset(3);
  for (const std::string& text : {arff + csv, sparse, libsvm, fann}) {
    INFO(text.substr(0, 100));
    const Dataset dataset = load(boost::replace_all_copy(text, "\n", "\r\n")).dataset(3);
    CHECK(dataset.train.inputs == expected.train.inputs);
    CHECK(dataset.test.targets == expected.test.targets);
    CHECK(load(text).dataset(4).train.inputs != expected.train.inputs);
  }
}

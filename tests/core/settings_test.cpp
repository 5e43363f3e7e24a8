#include "brood/core/archive.hpp"
#include "brood/core/error.hpp"
#include "brood/core/json.hpp"
#include "brood/core/parameters.hpp"
#include "brood/system/files.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

using namespace brood;

namespace {

std::string applied(const std::string& text) {
  float rate = 0.5F;
  std::size_t batch = 0;
  std::vector<std::size_t> sizes;
  std::string shape = "round";
  Parameters parameters;
  parameters.add("rate", rate, {0, 1}, "");
  parameters.add("batch", batch, {1, 1e6}, "").zero_word = "all";
  parameters.add("sizes", sizes, {1, 9}, "");
  parameters.add_choice("shape", shape, {"round", "square"}, "");
  parameters.apply(parse_spec(text), "thing");
  return to_text(parameters.current("x"));
}

}  // namespace

TEST_CASE("every spelling of a value resolves to one") {
  const std::string expected = "x:rate=0.1,batch=1000,sizes=2,3,shape=round";
  CHECK(applied("x:rate=0.1,batch=1000,sizes=2,3") == expected);
  CHECK(applied("x: sizes = 2, 3, rate=1e-1 ,batch=1e3") == expected);
  CHECK(applied("x:rate=+.10,batch=1_000,sizes=2.0,3") == expected);
  CHECK(applied("x") == "x:rate=0.5,batch=all,sizes=,shape=round");
}

TEST_CASE("a wrong setting is refused with its name, its value and the way out") {
  CHECK_THROWS_WITH(applied("x:rtae=1"),
                    has_text("unknown parameter \"rtae\"; did you mean \"rate\"?"));
  CHECK_THROWS_WITH(applied("x:rate=2"), "thing: rate must be a number from 0 to 1, not \"2\"");
  CHECK_THROWS_WITH(applied("x:batch=0"), has_text("or \"all\""));
  CHECK_THROWS_WITH(applied("x:shape=sqare"), has_text("did you mean \"square\"?"));
  for (const char* text : {"x:rate=nan", "x:rate=", "x:batch=1.5", "x:rate", ":rate=1",
                           "x:rate=1,rate=0", "x:sizes=1,,2", "x:rate=0,5"})
    CHECK_THROWS_AS(applied(text), InputError);
}

TEST_CASE("an archive restores what it saved, and notices when it is short") {
  std::vector<float> values{1, 2, 3};
  double number = 4;
  Archive saving;
  saving(values, number);
  values.clear();
  number = 0;
  Archive(saving.bytes())(values, number);
  CHECK(values == std::vector<float>{1, 2, 3});
  CHECK(number == 4);
  CHECK_THROWS_AS(Archive(saving.bytes().substr(0, 12))(values), InputError);
}

TEST_CASE("files are written whole, hashed by content, and named in errors") {
  const testing::Sandbox sandbox;
  const std::string content(200'000, 'x');
  CHECK(hash_file(sandbox.write("a", content)) == hash_bytes(content));
  CHECK(hash_bytes("") == "2d06800538d394c2");  // XXH3's published value
  CHECK_THROWS_WITH(read_file(sandbox / "missing"), has_text("missing: cannot read it"));
  CHECK_THROWS_AS(read_file(sandbox.path()), InputError);
  CHECK_THROWS_AS(write_file(sandbox / "no/folder", "x"), Failure);
}

TEST_CASE("absurd JSON and newer formats are refused by name") {
  CHECK_THROWS_WITH(parse_json(std::string(100'000, '['), "f"), has_text("f: JSON nested"));
  CHECK_THROWS_WITH(parse_json("{\n1", "f"), has_text("line 2"));
  CHECK_THROWS_WITH(require_format({{"format", 2}}, 1, "f"),
                    has_text("f: written by a newer brood"));
}

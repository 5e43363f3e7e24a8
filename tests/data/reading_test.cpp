#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "brood/core/error.hpp"
#include "brood/core/random.hpp"
#include "brood/data/table.hpp"
#include "data/tables.hpp"

using namespace brood;
using namespace brood::testing;

namespace {

std::string numbered_rows(std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i)
    text += fmt::format("{},{}.5,text {}\r\n", i % 7, i, i % 3);
  return text;
}

}  // namespace

TEST_CASE("numbers are read as programs and spreadsheets write them") {
  const std::vector<std::pair<std::string, double>> with_point{{".28", 0.28},
                                                               {"3504.", 3504},
                                                               {"+1.5E3", 1500},
                                                               {"\u22122.5", -2.5},
                                                               {"1,234,567.5", 1234567.5},
                                                               {"1 234", 1234},
                                                               {"-$1,200.50", -1200.5},
                                                               {"45%", 45},
                                                               {"(12.5)", -12.5},
                                                               {"12-", -12}};
  for (const auto& [cell, number] : with_point) CHECK(parse_number(cell) == number);
  CHECK(parse_number("-0,75", true) == -0.75);
  CHECK(parse_number("1.234,5 €", true) == 1234.5);
  for (const char* cell : {"", "-", ".", "3..2", "1,23", "0,123", "1e", "inf", "nan", "1e999",
                           "0x10", "--1", "$", "1-2"})
    CHECK_FALSE(parse_number(cell));
  CHECK_FALSE(parse_number("18.00.00", true));
}

TEST_CASE("dates count days from 1970 and times count hours") {
  constexpr double last_of_january_2024 = 54 * 365 + 13 + 30;
  for (const char* cell : {"2024-01-31", "2024/1/31", "31/01/2024", "31.01.2024", "31 Jan 2024",
                           "January 31, 2024", "31-JAN-24"})
    CHECK(parse_date(cell, true) == last_of_january_2024);
  CHECK(parse_date("1/31/2024", false) == last_of_january_2024);
  CHECK(parse_date("2024-01-31T18:00:00+06:00", true) == last_of_january_2024 + 0.5);
  CHECK(parse_date("1/31/2024 6:00 PM", false) == last_of_january_2024 + 0.75);
  for (const char* cell : {"2023-02-29", "1 2 2024", "18.00.00", "1/31/2024", "2024-01-31x"})
    CHECK_FALSE(parse_date(cell, true));
  CHECK(parse_time("18.30.00") == 18.5);
  CHECK(parse_time("12:15 am") == 0.25);
  CHECK_FALSE(parse_time("18.30"));
}

TEST_CASE("ISO 8601's other forms are dates") {
  const auto day = [](const char* cell) { return parse_date(cell, true).value_or(-1); };
  CHECK(day("2024-03") == day("2024-03-01"));
  CHECK(day("2024-060") == day("2024-02-29"));
  CHECK(day("20240229") == day("2024-02-29"));
  CHECK(day("2020-W01-1") == day("2019-12-30"));
  CHECK(day("2020W537") == day("2021-01-03"));
  CHECK(day("2024-W05") == day("2024-01-29"));
  for (const char* cell : {"19700102T180000Z", "19700102T1800", "1970-01-02T18", "1970-002T18:00",
                           "19700102T193000.0+0130"})
    CHECK(day(cell) == 1.75);
  for (const char* cell : {"2024-13", "2023-366", "2021-W53", "2024-W05-8", "20240230", "3705-123"})
    CHECK(day(cell) == -1);
  CHECK(parse_time("T10:30:00+02:00") == 8.5);
  CHECK_FALSE(parse_time("08:00-12:00"));
  CHECK(picture(read_text("d,n\n19700102,19700102\n19700201,19700232\n")) ==
        "d|n/1|1.97001e+07/31|1.97002e+07");
}

TEST_CASE("a number or a date that reads in two ways is refused unless something settles it") {
  check_refusal("p;k\n987;a\n1.234;b\n", "t.csv:3: the point of \"1.234\"");
  check_refusal("p;k\n987;a\n1,234;b\n", "t.csv:3: the comma of \"1,234\"");
  check_refusal("p,k\n987,a\n1.234,b\n", "--decimal comma or --decimal point");
  check_refusal("d,k\n01/02/2024,a\n03/02/2024,b\n", "t.csv:2: \"01/02/2024\" in column \"d\"");
  CHECK(picture(read_text("p,k\n9.875,a\n1.234,b\n")) == "p|k/9.875|a/1.234|b");
  CHECK(picture(read_text("p;k\n9,875;a\n1,234;b\n")) == "p|k/9.875|a/1.234|b");
  CHECK(picture(read_text("p;k\n987;a\n1.234;b\n", {.decimal = "comma"})) == "p|k/987|a/1234|b");
  CHECK(picture(read_text("d,k\n01.02.1970,a\n02.02.1970,b\n")) == "d|k/31|a/32|b");
  CHECK(picture(read_text("d,k\n01/02/1970,a\n01/13/1970,b\n")) == "d|k/1|a/12|b");
}

TEST_CASE("a convention may first show past the part that is sampled") {
  const std::string whole = "p;d\n" + repeated("987;01/02/1970\n", 21'000);
  const Table table = read_text(whole + "2,5;13/02/1970\n");
  CHECK(table.columns[0].values.back() == 2.5);
  CHECK(table.columns[1].values.front() == 31);
  CHECK_THROWS_WITH(read_text(whole + "1.234;13/02/1970\n"), has_text("t.csv:21002: the point"));
  CHECK_THROWS_WITH(read_text(whole + "1;02/13/1970\n"), has_text("the other order"));
}

TEST_CASE("a first row that may be names or data is asked about") {
  const auto under = [](const std::string& first, const char* even, const char* odd) {
    return table_of(first, 30, [&](int i) {
      return fmt::format("{:.2f},{:.2f},{}", std::sin(i + 1), std::cos(i + 1),
                         i % 2 == 0 ? even : odd);
    });
  };
  for (const std::string& text : {under("400,410,class", "up", "down"), under("0,1,2", "0", "1"),
                                  under("7157,672,yield", "0.5", "0.25")}) {
    check_refusal(text, "--header yes if it does");
    CHECK(read_text(text, {.header = "yes"}).rows == 30);
  }
  CHECK(read_text(under("0,0,0", "0", "1")).rows == 31);
  CHECK(read_text(under("0.5,0.25,rare", "up", "down")).rows == 31);
}

TEST_CASE("the shape of a small table is found") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,2\n3,4", "/1|2/3|4"},
      {"x,y\n1,2\n", "x|y/1|2"},
      {"1,5;2,5\n3,5;4,5\n", "/1.5|2.5/3.5|4.5"},
      {"1,5 2,5 7\n3,5 4,5 8\n", "/1.5|2.5|7/3.5|4.5|8"},
      {"18.0   8\t\"a b\"\n 15.0  ?\t\"c\"\n", "/18|8|a b/15||c"},
      {"place\tn\nRoom 1\t2\nRoom 2\t3\n", "place|n/Room 1|2/Room 2|3"},
      {"sep=;\na,b;c\n1;2\n", "a,b|c/1|2"},
      {"Results\n\nMade on Monday\nx,y\n1,2\n3,4\n", "x|y/1|2/3|4"},
      {"Results,,\n,,\n1,2,3\n4,5,6\n", "/1|2|3/4|5|6"},
      {"Year,2020,,\na,b,c,d\nu,1,2,3\nv,4,5,6\n", "a|b|c|d/u|1|2|3/v|4|5|6"},
      {"# x,y\n1,2\n# a remark\n3,4\n", "x|y/1|2/3|4"},
      {"x,y,\n1,2\n3,4,\n5,,\n", "x|y/1|2/3|4/5|"},
      {",x,x\n0,1,2\n1,3,4\n", "column1|x|x_3/0|1|2/1|3|4"},
      {"0,1,2,3\n5,3,1,0\n4,3,1,1\n", "0|1|2|3/5|3|1|0/4|3|1|1"},
      {"2019,2020,kind\n7,3,a\n5,6,a\n1,1,b\n2,2,b\n", "2019|2020|kind/7|3|a/5|6|a/1|1|b/2|2|b"},
      {"sky,go\nsun,no\nrain,yes\nsun,no\nrain,yes\n", "sky|go/sun|no/rain|yes/sun|no/rain|yes"},
      {"sun,no\nrain,yes\nsun,no\nrain,yes\n", "/sun|no/rain|yes/sun|no/rain|yes"},
      {"n,t\r1,\"say \"\"a,\r\nb\"\"\"\r2,5\" disk\r", "n|t/1|say \"a,\nb\"/2|5\" disk"},
      {"\"x\",\"y\"\n\"7\",1,2\n\"3\",4,5\n", "column1|x|y/7|1|2/3|4|5"},
      {"x y\nann 1 2\nbob 4 5\n", "column1|x|y/ann|1|2/bob|4|5"},
      {"1\t2\t3\n4\t\t5\t6\n7\t\t9\n1\t2\t3\n", "/1|2|3/4|5|6/7||9/1|2|3"},
      {"n,t\n1,caf\u00E9\n2,cafe\u0301\n", "n|t/1|caf\u00E9/2|caf\u00E9"},
      {"a;b\n1.234;2,5\n12;1\n", "a|b/1234|2.5/12|1"},
      {"a,b\n\"1,234\",2.5\n12,1\n", "a|b/1234|2.5/12|1"}};
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK(picture(read_text(text)) == expected);
  }
}

TEST_CASE("options override the guesses") {
  CHECK(picture(read_text("1,2\n3,4\n", {.header = "yes"})) == "1|2/3|4");
  CHECK(picture(read_text("a,b\nc,d\nc,d\nc,d\n", {.header = "no"})) == "/a|b/c|d/c|d/c|d");
  CHECK(picture(read_text("1:2\n3:4\n", {.separator = ":"})) == "/1|2/3|4");
  CHECK(picture(read_text("\"odd\n1,2\n3,4\n", {.skip_lines = 1})) == "/1|2/3|4");
  CHECK(picture(read_text("1,250\t2\n3\t4\n", {.decimal = "comma"})) == "/1.25|2/3|4");
  CHECK(picture(read_text("01/02/1970,2\n", {.date_order = "month_first"})) == "/1|2");
  CHECK(picture(read_text("1;-200,0\n-;2,5\n", {.missing = {"-200", "-"}})) == "/1|/|2.5");
  CHECK(picture(read_text("x,y\n1,caf\xE9\n", {.encoding = "latin1"})) == "x|y/1|café");
  CHECK(picture(read_text("x,y\n1,tea", {.encoding = "windows-1258"})) == "x|y/1|tea");
  CHECK(picture(read_text(std::string("\xFF\xFE"
                                      "1\0,\0"
                                      "2\0",
                                      8),
                          {.encoding = "utf-16"})) == "/1|2");
}

TEST_CASE("a bad file is refused with its line and the cause") {
  check_refusal("", "t.csv:1: the file is empty");
  check_refusal("x,y\n", "t.csv:1: there are no rows");
  check_refusal("x,y,z\n1,2,3\n\n1,2\n4,5,6\n",
                "t.csv:4: this row has 2 cells, but the header has 3");
  check_refusal("x,y,\n1,2,\n1,2,3\n4,5,\n", "t.csv:3: this row has 3 cells");
  check_refusal("1,2\n1,2,3\n4,5,6\n", "t.csv:1: this row has 2 cells");
  check_refusal("x,y\n1,2,3\n4,5,6\n", "t.csv:2: this row has 3 cells, but the header has 2");
  check_refusal("x,y\nann,1,5\nbob,2,5\n", "t.csv:2: this row has 3 cells");
  check_refusal("x,y\nabc,2\n3,4\n5,6\n",
                "t.csv:2: column \"x\" holds numbers, but this cell is \"abc\"");
  check_refusal("1,abc,3\n3,4,5\n5,6,7\n", "t.csv:1: column \"column2\" holds numbers");
  check_refusal("x,y\n1,\"a\nb\"\n2,\"c\n3,d\n", "t.csv:4: an unclosed quote");
  check_refusal("x,y\n1,\"a\n2,\"b\"\n", "t.csv:2: an unclosed quote");
  check_refusal("x,y\n1,a\n2,caf\xE9\n", "t.csv:3: this is not utf-8 text");
  check_refusal(std::string("PK\3\4\0\0", 6), "binary");
  check_refusal("x,y\n\"1,250\",2\n3,4\n", "t.csv:2: the comma of \"1,250\"");
  check_refusal("x,y\n1e300,2\n3,4\n", "beyond the limit");
  check_refusal(std::string(most_columns, ',') + "1\n", "100,000 columns");
}

TEST_CASE("rows and line numbers stay right far past the part that is sampled") {
  constexpr std::size_t rows = 120'000;
  const std::string text = numbered_rows(rows);
  const Table table = read_text(text);
  REQUIRE(table.rows == rows);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < rows; ++i)
    wrong += table.columns[1].values[i] != i + 0.5F || table.columns[2].values[i] != i % 3;
  CHECK(wrong == 0);
  CHECK_THROWS_WITH(read_text("a,b,c\n1,2,\"a\n" + text), has_text("t.csv:2: an unclosed"));
  CHECK_THROWS_WITH(read_text(text + "1,oops,a\n"), has_text("t.csv:120001: column"));
  CHECK_THROWS_WITH(read_text(text + "1,2,\"a\n" + text), has_text("t.csv:120001: an unclosed"));
}

TEST_CASE("a truncated or damaged gzip file is refused") {
  const testing::Sandbox box;
  box.write("t.csv", numbered_rows(2000));
  REQUIRE(box.shell("gzip t.csv").status == 0);
  std::string packed = box.read("t.csv.gz");
  CHECK(read_text(packed).rows == 2000);
  for (const std::size_t size : {std::size_t{12}, packed.size() / 2, packed.size() - 1})
    check_refusal(packed.substr(0, size), "truncated");
  packed[packed.size() - 6] ^= 1;
  check_refusal(packed, "damaged");
}

TEST_CASE("any quoted text comes back as it was written") {
  const std::vector<std::string> pieces{"a", "é", ",", ";", "\"", "\n", "\t", " ", "1"};
  Random random(1, Purpose::data);
  for (const char separator : {',', ';', '\t', ' '}) {
    std::string text = fmt::format("n{}text\n", separator);
    std::string expected = "n|text";
    for (int row = 0; row < 200; ++row) {
      text += fmt::format("{}{}\"<", row, separator);
      expected += fmt::format("/{}|<", row);
      for (int i = random.below(8); i > 0; --i) {
        const std::string& piece = pieces[random.below(pieces.size())];
        text += piece == "\"" ? "\"\"" : piece;
        expected += piece;
      }
      text += ">\"\n";
      expected += '>';
    }
    CHECK(picture(read_text(text)) == expected);
  }
}

TEST_CASE("the quick way to read a number gives the bits of the general way") {
  Random random(2, Purpose::data);
  int quick = 0;
  int wrong = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string cell = random.chance(0.5F) ? "-" : "";
    for (int size = random.below(18); size > 0; --size) cell += "0123456789.,"[random.below(12)];
    const bool comma = random.chance(0.5F);
    const double number = parse_short_number(cell, comma ? ',' : '.');
    quick += !std::isnan(number);
    wrong += !std::isnan(number) && parse_number(cell, comma) != number;
  }
  CHECK(quick > 4000);
  CHECK(wrong == 0);
}

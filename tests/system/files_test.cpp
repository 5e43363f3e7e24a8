#include "brood/system/files.hpp"

#include "brood/core/json.hpp"
#include "brood/system/cgroup.hpp"
#include "brood/system/json_file.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a write goes through a link, keeps permissions and leaves nothing else") {
  const Sandbox sandbox;
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(sandbox.write("store/real", "old"), owner_only);
  fs::create_symlink("store/real", sandbox / "link");
  fs::create_symlink("store/new", sandbox / "dangling");
  write_file(sandbox / "link", "one");
  write_file(sandbox / "dangling", "two");
  CHECK(sandbox.shell("cat store/*").out == "twoone");
  CHECK(fs::is_symlink(sandbox / "link"));
  CHECK(fs::status(sandbox / "store/real").permissions() == owner_only);
}

TEST_CASE("only a file's own partial writes are removed") {
  const Sandbox sandbox;
  for (const char* name : {"a", "a.0123abcd.tmp", "a.mine.tmp", "a.1.tmp", "b.0123abcd.tmp"})
    sandbox.write(name, "x");
  remove_partial_writes(sandbox / "a");
  CHECK(sandbox.shell("LC_ALL=C ls").out == "a\na.1.tmp\na.mine.tmp\nb.0123abcd.tmp\n");
}

TEST_CASE("an output may replace its own kind, but no input under any name") {
  const Sandbox sandbox;
  const FileKind note{"a note", [](const fs::path& path) { return read_start(path, 4) == "note"; }};
  sandbox.write("input", "note 1");
  sandbox.write("old", "note 2");
  sandbox.write("empty", "");
  sandbox.write("table", "a,b");
  sandbox.shell(
      "ln input hard; ln -s input soft; ln -s planned ahead; ln -s . here; ln -s loop loop");
  const auto check = [&](const char* name) {
    check_output(sandbox / name, note, {sandbox / "input", sandbox / "planned"});
  };
  for (const char* name : {"new", "old", "empty", "/dev/null"}) CHECK_NOTHROW(check(name));
  for (const char* name : {"input", "hard", "soft", "here/input", "ahead", "here/./planned"})
    CHECK_THROWS_WITH(check(name), has_text("in use"));
  CHECK_THROWS_WITH(check("table"), has_text("not a note"));
  CHECK_THROWS_WITH(check("here"), has_text("a folder"));
  CHECK_THROWS_WITH(check("absent/new"), has_text("folder does not exist"));
  CHECK_THROWS_WITH(check("loop"), has_text("symbolic links"));
}

TEST_CASE("JSON past a limit is refused, and JSON at the limit is read") {
  const Sandbox sandbox;
  const auto read = [&](const std::string& text) {
    return parse_json(read_json_text(sandbox.write("f", text), megabyte), "f");
  };
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  CHECK(read(nested(64)).is_array());
  CHECK_THROWS_WITH(read(nested(65)), has_text("more than 64 deep"));
  CHECK_THROWS_WITH(read(R"(["\\",)" + nested(64) + "]"), has_text("more than 64 deep"));
  // The escaped quote straddles the end of the first piece that is read.
  CHECK(read('"' + std::string((1 << 16) - 2, 'a') + "\\\"" + nested(99) + '"').is_string());
  CHECK(read(std::string(megabyte - 1, ' ') + '7') == 7);
  CHECK_THROWS_WITH(read(std::string(megabyte, ' ') + '7'), has_text("larger than 1 MB"));
  CHECK_THROWS_WITH(read_json_text("/dev/zero", largest_model), has_text("NUL bytes"));
  CHECK_THROWS_WITH(read_file("/dev/zero", megabyte), has_text("larger than 1 MB"));
}

TEST_CASE("the tightest limit of a control group and its parents counts") {
  const Sandbox root;
  CHECK(cgroup_limits(root.path()).cores > 1e9);

  SECTION("version 2") {
    root.write("proc/self/cgroup", "0::/job/step\n");
    root.write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
    root.write("sys/fs/cgroup/job/memory.max", "9000\n");
    root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/job/step/memory.max", "4000\n");
    root.write("sys/fs/cgroup/other/cpu.max", "1000 100000\n");
  }
  SECTION("version 1, in a container that sees its own group as the root") {
    root.write("proc/self/cgroup", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n0::/\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "75000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/docker/cpu.cfs_quota_us", "-1\n");
    root.write("sys/fs/cgroup/cpu,cpuacct/docker/cpu.cfs_period_us", "50000\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
  }
  CHECK(cgroup_limits(root.path()).cores == 1.5);
  CHECK(cgroup_limits(root.path()).bytes == 4000);
}

}  // namespace
}  // namespace brood::testing

#include "brood/jobs/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tuple>

#include "brood/store/records.hpp"
#include "brood/system/channel.hpp"

namespace brood::jobs {
namespace {

// Messages list these by position, which is quicker to send than by name.
auto job_fields(auto& job) {
  return std::tie(job.trial, job.request, job.seed, job.names, job.threads, job.checkpoint,
                  job.checkpoint_seconds, job.model, job.states, job.keep);
}
auto result_fields(auto& result) {
  return std::tie(result.end, result.trial, result.notice, result.kept_bytes);
}

void write_fields(Json& json, const auto& fields) {
  json = Json::array();
  std::apply([&](const auto&... field) { (json.push_back(field), ...); }, fields);
}

void read_fields(const Json& json, const auto& fields) {
  std::size_t place = 0;
  std::apply([&](auto&... field) { (json.at(place++).get_to(field), ...); }, fields);
}

}  // namespace

void to_json(Json& json, const Job& job) { write_fields(json, job_fields(job)); }
void from_json(const Json& json, Job& job) { read_fields(json, job_fields(job)); }

// The text is a long record, so it is not encoded. The rest follows it, and then the rest's size.
std::string encode_result(const JobResult& result) {
  Json fields;
  write_fields(fields, result_fields(result));
  const std::string rest = encode_message(fields);
  return fmt::format("{}{} {}", result.text, rest, rest.size());
}

JobResult decode_result(std::string_view message) {
  const std::size_t end = message.rfind(' ');
  const std::size_t size = std::stoul(std::string(message.substr(end + 1)));
  JobResult result{.text = std::string(message.substr(0, end - size))};
  read_fields(decode_message(message.substr(end - size, size)), result_fields(result));
  return result;
}

JobResult recorded(const Job& job, Json record) {
  record.update(job.names);
  record["trial"] = job.trial;
  return {JobResult::End::recorded, job.trial, record_line(std::move(record))};
}

JobResult lost(const Job& job, const std::string& how) {
  return {JobResult::End::lost, job.trial, "", with_name(job, "the trial " + how)};
}

JobResult result_of_exception(const Job& job) {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return lost(job, "ran out of memory");
  } catch (const InputError& error) {
    return {JobResult::End::bad_input, job.trial, error.what()};
  } catch (const std::exception& error) {
    return {JobResult::End::failure, job.trial, error.what()};
  }
}

Failure changed_sources(const std::vector<std::string>& paths) {
  return Failure(fmt::format(
      "{} changed during the sweep, or differs between machines; the stored trials are intact, and "
      "the same command continues",
      fmt::join(paths, " or ")));
}

std::string with_name(const Job& job, const std::string& text) {
  return fmt::format("{} on {}, seed {}: {}", job.names.value("label", ""),
                     job.names.value("problem", ""), job.seed, text);
}

}  // namespace brood::jobs

#include "brood/sdk/requirements.hpp"

#include <fmt/format.h>

#include <string>

#include "brood/core/error.hpp"

namespace brood {

void require_at_most(std::string_view owner, std::string_view parameter, std::size_t value,
                     std::size_t limit, std::string_view limit_name) {
  if (value <= limit) return;
  InputError error(fmt::format("{}: {} must be at most {} ({}), not {}", owner, parameter, limit,
                               limit_name, value));
  throw InputError(error.under(std::string(parameter)));
}

void require_rows(std::string_view owner, const Facts& facts) {
  if (facts.rows == 0)
    throw Unsuited(
        fmt::format("{} needs rows of data, and this problem has only a fitness function", owner));
}

void require_gradient(std::string_view owner, const Facts& facts) {
  if (!facts.differentiable)
    throw Unsuited(fmt::format("{} needs a gradient, and this problem has no gradient: {}", owner,
                               facts.why_no_gradient));
}

}  // namespace brood

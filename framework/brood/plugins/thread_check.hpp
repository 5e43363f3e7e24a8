#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace brood {

/// Whether call(i), for i in [0, count), returns on several threads at once what it returns alone.
/// It goes on until many calls have really overlapped, so it finds a race on a busy or a single
/// core too.
bool survives_racing(std::size_t count, const std::function<std::string(std::size_t)>& call);

}  // namespace brood

#include "brood/core/heartbeat.hpp"

namespace brood::detail {
namespace {

std::atomic<bool> own_flag = false;

}  // namespace

std::atomic<bool>* heartbeat_flag = &own_flag;

}  // namespace brood::detail

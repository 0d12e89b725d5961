// Takes the place of pool.cpp where libnats or OpenSSL is missing.

#include "commands/pool.hpp"

#include <starling/error.hpp>

namespace starling::cli {
namespace {

[[noreturn]] void lack_pool() {
    throw error("this program was built without pools; install libnats and OpenSSL 3, and build it again");
}

} // namespace

exit_status start_broker(const pool_request& /*request*/) {
    lack_pool();
}

exit_status enroll(const pool_request& /*request*/) {
    lack_pool();
}

exit_status revoke(const pool_request& /*request*/) {
    lack_pool();
}

exit_status work(const work_request& /*request*/) {
    lack_pool();
}

exit_status serve_pool(const serve_request& /*request*/, const std::string& /*name*/) {
    lack_pool();
}

} // namespace starling::cli

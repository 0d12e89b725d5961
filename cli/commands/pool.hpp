#pragma once

#include "commands/optimize.hpp"
#include "commands/problem.hpp"
#include "commands/serve.hpp"
#include "exit_status.hpp"

#include <string>

// The commands that need libnats and OpenSSL. Built without those, each only says so.
namespace starling::cli {

/// The flags of `starling broker`, `enroll`, `revoke` and `status`.
struct pool_request {
    std::string folder;
    std::string listen;
    std::string address;
    std::string worker;
    std::string out;
    bool json = false;
};

/// The flags of `starling work`.
struct work_request {
    std::string credentials;
    problem_request problem;
    std::string name;
};

/// This process becomes the broker.
exit_status start_broker(const pool_request& request);
exit_status enroll(const pool_request& request);
exit_status revoke(const pool_request& request);
exit_status work(const work_request& request);
exit_status serve_pool(const serve_request& request, const std::string& name);

} // namespace starling::cli

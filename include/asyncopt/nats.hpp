#pragma once

// Needs libnats and OpenSSL, so no other umbrella header includes it.

#include <asyncopt/executors/nats_pool.hpp>
#include <asyncopt/executors/nats_worker.hpp>
#include <asyncopt/executors/pool_folder.hpp>

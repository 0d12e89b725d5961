#pragma once

#include <asyncopt/executors/job_source.hpp>
#include <asyncopt/executors/simulator.hpp>
#include <asyncopt/executors/thread_executor.hpp>

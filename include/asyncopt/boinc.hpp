#pragma once

// Needs the BOINC API, so no other umbrella header includes it.

#include <asyncopt/executors/boinc_project.hpp>
#include <asyncopt/executors/boinc_task.hpp>

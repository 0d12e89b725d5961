#pragma once

// Choices that are made at run time. It holds every built-in updater, so asyncopt.hpp does not include it.

#include <asyncopt/minimize.hpp>
#include <asyncopt/runtime/any_search.hpp>
#include <asyncopt/runtime/any_updater.hpp>
#include <asyncopt/runtime/any_validator.hpp>

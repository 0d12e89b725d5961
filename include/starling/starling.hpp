#pragma once

#include <asyncopt/asyncopt.hpp>
#include <starling/error.hpp>
#include <starling/random.hpp>
#include <starling/version.hpp>

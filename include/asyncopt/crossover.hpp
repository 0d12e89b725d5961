#pragma once

#include <asyncopt/crossover/blend.hpp>
#include <asyncopt/crossover/crossover.hpp>
#include <asyncopt/crossover/one_point.hpp>
#include <asyncopt/crossover/two_point.hpp>
#include <asyncopt/crossover/uniform.hpp>

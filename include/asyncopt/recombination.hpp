#pragma once

#include <asyncopt/recombination/average.hpp>
#include <asyncopt/recombination/double_shot.hpp>
#include <asyncopt/recombination/recombination.hpp>
#include <asyncopt/recombination/simplex.hpp>

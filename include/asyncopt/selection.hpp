#pragma once

#include <asyncopt/selection/best_on_walk.hpp>
#include <asyncopt/selection/local_tournament.hpp>
#include <asyncopt/selection/selection.hpp>

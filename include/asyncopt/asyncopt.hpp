#pragma once

#include <asyncopt/executors.hpp>
#include <asyncopt/functions.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/minimize.hpp>
#include <asyncopt/recombination.hpp>
#include <asyncopt/search.hpp>
#include <asyncopt/spaces.hpp>
#include <asyncopt/updaters.hpp>
#include <asyncopt/validators.hpp>

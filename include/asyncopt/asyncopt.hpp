#pragma once

#include <asyncopt/crossover.hpp>
#include <asyncopt/diversity.hpp>
#include <asyncopt/executors.hpp>
#include <asyncopt/functions.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/minimize.hpp>
#include <asyncopt/mutation.hpp>
#include <asyncopt/partial_evaluation.hpp>
#include <asyncopt/recombination.hpp>
#include <asyncopt/search.hpp>
#include <asyncopt/selection.hpp>
#include <asyncopt/spaces.hpp>
#include <asyncopt/sweep.hpp>
#include <asyncopt/topologies.hpp>
#include <asyncopt/updaters.hpp>
#include <asyncopt/validators.hpp>

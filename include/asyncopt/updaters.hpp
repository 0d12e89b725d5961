#pragma once

#include <asyncopt/updaters/cellular.hpp>
#include <asyncopt/updaters/cma_es.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>
#include <asyncopt/updaters/genetic_search.hpp>
#include <asyncopt/updaters/islands.hpp>
#include <asyncopt/updaters/panmictic.hpp>
#include <asyncopt/updaters/particle_swarm.hpp>
#include <asyncopt/updaters/portfolio.hpp>
#include <asyncopt/updaters/shade.hpp>
#include <asyncopt/updaters/synchronous.hpp>
#include <asyncopt/updaters/updater.hpp>
